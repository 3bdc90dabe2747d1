// The `Optimizer` lines of EXPLAIN.
#pragma once

#include "pg/entry/verdict.h"

namespace pg {

// The note stays with the plan when that is cached or copied.
void note_verdict(PlannedStmt* statement, const Verdict& verdict);

void install_explain_hooks();

}  // namespace pg
