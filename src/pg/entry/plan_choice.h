// Chooses, when a statement starts, which of its plans is to run: its own, one that is made anew for its snapshot (see
// snapshot_guard.h), or one that reads materialized views (see views/view_plan.h).
#pragma once

namespace pg {

void install_executor_hooks();

}  // namespace pg
