// Decides when a statement must be left to the stock planner because another library has a planner hook.
//
// A hook installed before ours never sees a statement that we plan, and a hook installed after ours may depend on the
// stock planner running below it. With Citus or TimescaleDB, either case would lose rows.
#pragma once

#include "pg/server.h"

namespace pg {

void define_hook_settings();

// Installs our planner hook, and returns the one that it replaces.
planner_hook_type install_planner_hook(planner_hook_type own);

// Returns the names, separated by commas, of the loaded libraries that use `planner_hook` and are not listed in
// `optimizer.compatible_hooks`. There are none while ours is the only hook installed.
const char* incompatible_hooks();

// Whether an incompatible hook may need to plan the statement. The finished plan is tested as well as the query,
// because inlining a function can bring in further tables.
bool concerns_other_hook(const Query* query);
bool concerns_other_hook(const PlannedStmt* plan);

}  // namespace pg
