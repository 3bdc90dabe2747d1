// Reads the row counts of an instrumented execution of our plan, so that the statement can be planned again with them.
#pragma once

#include "pg/request.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg::autopilot {

// Visits the relations whose rows were far from their estimates, inputs before their readers. A node that may have been
// stopped early counts only if it had more rows than estimated.
void visit_misestimates(const QueryDesc* execution, FunctionRef<void(ObservedRows)> visit);

}  // namespace pg::autopilot
