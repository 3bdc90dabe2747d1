// The executor hooks that choose which plan a statement runs when it starts: its own, a new one made for its snapshot
// (see replan.h), or an attached one that reads materialized views (see views/view_plan.h).
#pragma once

namespace pg {

void install_executor_hooks();

}  // namespace pg
