// Checks a finished plan for what the executor assumes, and would answer with wrong rows or a crash.
#pragma once

#include "pg/server.h"

namespace pg {

// Throws InternalError.
void check_plan(const PlannedStmt* statement);

}  // namespace pg
