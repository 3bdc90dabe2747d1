// Steps aside for other libraries' planner hooks.
//
// A hook that was installed before ours never sees a statement that we plan, and one that was installed after it may
// count on what the stock planner does below it. With Citus or TimescaleDB, either would lose rows.
#pragma once

#include "pg/server.h"

namespace pg {

void define_hook_settings();

// The loaded libraries that use `planner_hook` and are not in `optimizer.compatible_hooks`, separated by commas.
const char* incompatible_hooks();

// Whether one of those may have to plan the statement. Inlining a function can bring in further tables, so a finished
// plan is tested too.
bool concerns_other_hook(const Query* query);
bool concerns_other_hook(const PlannedStmt* plan);

}  // namespace pg
