// Checks a finished plan against the executor's assumptions, for `optimizer.verify`. The executor does not check them
// itself, and would return wrong rows or crash.
#pragma once

#include "pg/server.h"

namespace pg {

// Checks column references, Params, subplans and parallel safety. Throws ir::InternalError for the first violation.
void check_plan(const PlannedStmt* statement);

}  // namespace pg
