// The second test of `optimizer.bypass`: a statement cannot gain if the stock planner's plan takes no longer to run
// than ours would take to find, and stays cheap even if its estimates are off.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether the statement looks like one of an application's, for which it is worth asking the stock planner first. It
// does if it has a condition that an index may serve, or reads a page of rows.
bool may_have_cheap_plan(Query* query);

// Whether the stock planner's plan for `query` is too cheap to improve on.
bool is_cheap(const PlannedStmt* statement, Query* query);

}  // namespace pg
