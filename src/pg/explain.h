// The `Optimizer` line of EXPLAIN.
#pragma once

#include "pg/server.h"

namespace pg {

enum class PlannedBy : std::uint8_t { cascades, postgres, mixed };

// The note stays with the plan when that is cached or copied.
void note_planner(PlannedStmt* statement, PlannedBy planner, Reason reason = {});

void install_explain_hooks();

}  // namespace pg
