// The two planners behind the planner hook, for callers that want a plan from one of them without counting the
// statement or reporting a fallback. hook.cpp also has the hook itself and the library's entry point.
#pragma once

#include "autopilot/contest.h"
#include "pg/entry/run.h"
#include "pg/entry/verdict.h"
#include "pg/hints/statement_hints.h"

namespace pg {

// The outcome of offering a statement to the optimizer.
struct Attempt {
  PlannedStmt* plan = nullptr;  // Null if the stock planner has yet to plan the statement.
  Verdict verdict;
  const char* detail = nullptr;  // Optional text that explains `verdict.reason`.
  double ms = 0;
  StatementHints hints{};
  uint64 override_key = 0;  // Of the override that applied, or zero.
  // If the request wants them: the hints that bring this plan back, for a later `Request::hints`. Null unless the plan
  // is the optimizer's, and reads no materialized view.
  const char* plan_hints = nullptr;
};

// Plans the statement with the optimizer, unless it is bypassed, overridden or unsupported. Does not modify the query,
// so the stock planner can still be given it.
Attempt plan_with_optimizer(const Request& request, const char* text);

// Plans the statement with the optimizer or else the stock planner, counts it, and reports a fallback.
Attempt plan_in_full(const Request& request, const char* text);

// Plans the statement for a trial by autopilot.
PlannedStmt* plan_challenger(const Request& request, const char* text, ir::autopilot::Candidate challenger);

// Plans the statement with the planner hook that was installed before ours, or with standard_planner if there is none.
PlannedStmt* plan_with_stock(const Request& request, const char* text);
// Like plan_with_stock, for a caller outside the chain of planner hooks and a statement that the optimizer has
// declined. If an incompatible hook is loaded, the whole chain is called, so that hooks installed after ours see the
// statement too.
PlannedStmt* plan_with_every_hook(const Request& request, const char* text);

}  // namespace pg
