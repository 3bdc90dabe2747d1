// Fault injection for tests (`optimizer.inject_fault`). Planning passes a sequence of points at which it could fail,
// and is made to fail at the chosen one, so that a test can try each point in turn.
#pragma once

#include "pg/server.h"

namespace pg {

void define_fault_settings();

// Restarts the count of points for a new statement. Planning runs nested inside it continue the same count.
void start_counting_points();

// A point of failure, passed at each check for interrupts. At the chosen point it cancels the statement, raises an
// error or throws Unsupported.
void pass_checkpoint();

// Whether allocation faults are being injected. The arena must then request each allocation separately, so that each is
// a point of failure.
bool allocations_may_fail();
// A point of failure, passed at each allocation. Returns true at the chosen point.
bool this_allocation_fails();

}  // namespace pg
