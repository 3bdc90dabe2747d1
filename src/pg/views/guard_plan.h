// Writes invalidate no cached plan, so a plan that reads views carries a second one that does not:
//
//   Append
//     InitPlan: optimizer.is_usable(view) AND ...
//     -> Result, if so:      the plan with views
//     -> Result, otherwise:  the best plan without them
//
// The choice is made once, in the leader and under the statement's own snapshot. Only one branch runs, so its order is
// the statement's.
#pragma once

#include "pg/views/server_views.h"

namespace pg {

Plan* guard_plan(Statement& statement, Span<ViewUse> uses, Plan* with_views, Plan* without_views);

}  // namespace pg
