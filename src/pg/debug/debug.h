// The settings with which tests look inside a run: `optimizer.verify` and `optimizer.inject_fault`.
#pragma once

#include "pg/server.h"
#include "pipeline/pipeline.h"

namespace pg {

void define_debug_settings();

// With `optimizer.verify` on, the first adds a check of the tree after every rule, and the second checks a finished
// plan. A failed check throws InternalError. With it off, both return their argument unchanged.
ir::Steering verified(ir::Steering steering, const ir::Builder& build);
PlannedStmt* verified(PlannedStmt* statement);

}  // namespace pg
