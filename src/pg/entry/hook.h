// The two halves of the planner hook, for callers that want one planner's plan and no report or count of it.
#pragma once

#include "pg/entry/run.h"
#include "pg/entry/verdict.h"

namespace pg {

struct Attempt {
  PlannedStmt* plan = nullptr;  // Null if the statement is left to the stock planner.
  Verdict verdict;
  const char* detail = nullptr;  // Of the reason.
  double ms = 0;
};

// Leaves the query as it was.
Attempt plan_with_optimizer(const Request& request);

// The hook that came before ours, or the server's own planner.
PlannedStmt* plan_with_stock(const Request& request, const char* text);
// The same, from outside the chain of hooks, for a statement that we do not take. It includes the hooks after ours.
PlannedStmt* plan_with_every_hook(const Request& request, const char* text);

}  // namespace pg
