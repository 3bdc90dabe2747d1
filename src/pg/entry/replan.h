// Plans a statement again when it starts, because its snapshot may see rows that violate a constraint that the cached
// plan relies on. See catalog/constraint_reliance.h.
#pragma once

#include "pg/server.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg {

// Returns a plan to run in place of `statement`, whose reliances do not hold under the active snapshot. The result may
// have reliances of its own, which the caller must test.
PlannedStmt* plan_again(PlannedStmt* statement, const QueryDesc* execution, int executor_flags);

}  // namespace pg
