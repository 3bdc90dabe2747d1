// The settings with which tests look inside a run: `optimizer.verify` and `optimizer.inject_fault`.
#pragma once

#include "pg/server.h"
#include "pipeline/pipeline.h"

namespace pg {

void define_debug_settings();

// These change nothing unless `optimizer.verify` is on. Then a broken tree or plan is an InternalError.
ir::Steering verified(ir::Steering steering, const ir::Builder& build);
PlannedStmt* verified(PlannedStmt* statement);

}  // namespace pg
