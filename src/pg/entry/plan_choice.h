// The executor hooks that choose which plan a statement runs when it starts: its own, a variant for its parameters (see
// variants/variants.h), a new one made for its snapshot (see replan.h), or an attached one that reads materialized
// views (see views/view_plan.h).
#pragma once

#include "pg/server.h"

namespace pg {

void install_executor_hooks();

// The variant that the latest open execution of `own` has chosen, which may be `own` itself.
const PlannedStmt* running_in_place_of(const PlannedStmt* own);

}  // namespace pg
