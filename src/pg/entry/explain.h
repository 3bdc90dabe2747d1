// Adds the `Optimizer` lines to EXPLAIN, which say which planner made the plan.
#pragma once

#include "pg/entry/verdict.h"

namespace pg {

// Stores the verdict in the plan for EXPLAIN. It stays with the plan when the plan is cached or copied. `hint_report`
// has a line for each hint.
void note_verdict(PlannedStmt* statement, const Verdict& verdict, std::string_view hint_report = {});

void install_explain_hooks();

}  // namespace pg
