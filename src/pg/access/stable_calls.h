// Recognises the expensive parts of a scan's conditions that have one value for the whole statement, such as a policy's
// `current_setting('app.tenant')::int`. The server evaluates those for each row. We make each an InitPlan once the scan
// is planned, so that estimates and partition pruning still see the call, and it runs when a row first needs it.
#pragma once

#include "base/cost_parameters.h"
#include "pg/server.h"

namespace pg {

// The server's cost for one evaluation of the expression if it is such a part, and otherwise nothing.
std::optional<double> stable_call_cost(Node* expression, const ir::CostParameters& costs);

// All such parts of the expression, in the order in which they occur.
List* stable_calls_in(Node* expression, const ir::CostParameters& costs);

}  // namespace pg
