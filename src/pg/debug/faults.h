// Makes planning fail at a chosen point, so that a test can try every point in turn.
#pragma once

#include "pg/server.h"

namespace pg {

void define_fault_settings();

// Starts to count the points of a statement. Runs that are nested in it go on counting.
void start_counting_points();

// Wherever planning checks for interrupts: may cancel the statement, raise an error or throw Unsupported.
void pass_checkpoint();

// Whether every allocation has to be a point of its own.
bool allocations_may_fail();
bool this_allocation_fails();

}  // namespace pg
