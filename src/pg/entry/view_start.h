// Decides, when a statement starts, whether its plan with materialized views may run, and prepares what that reads.
#pragma once

#include "pg/views/view_plan.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg {

struct ViewStart {
  const char* obstacle;  // Why the statement must read its tables. Null if it need not.
  // For the plan to run in. It has the pending rows of live views, in the current memory context.
  QueryEnvironment* environment;
};

// `own` is the statement's plan over its tables, which must have a plan with views attached. The caller must release
// `locks` in either case.
ViewStart start_views(const PlannedStmt* own, Snapshot snapshot, QueryEnvironment* environment, bool may_lag,
                      BorrowedLocks& locks);

// Whether the execution's rows go straight to the client. Only then may they be stale: a function, or a statement that
// stores its rows, could write what it has read, or combine it with a newer state of the same table.
bool answers_client(const QueryDesc* execution, int flags);

}  // namespace pg
