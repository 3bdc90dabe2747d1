// Plans, and optionally runs, one query under both the stock planner and the optimizer, and compares the results.
#pragma once

#include "pg/compare/execution.h"
#include "pg/compare/row_digest.h"
#include "pg/compare/sandbox.h"
#include "pg/entry/verdict.h"

namespace pg {

class Comparison {
 public:
  // The measurements for one of the two planners.
  struct Side {
    const char* name;
    bool uses_optimizer;
    const char* disabled_rules = nullptr;  // If set, replaces `optimizer.disabled_rules`.
    Verdict verdict;
    double planning_ms = HUGE_VAL;  // The minimum over several rounds, as is `execution_ms`.
    double cost = 0;
    // This and `rows` are empty if the query was not run, or if the time limit stopped it.
    std::optional<double> execution_ms;
    std::optional<RowDigest> rows;

    const char* planned_by() const { return uses_optimizer ? describe(verdict) : "postgres"; }
    bool has_stock_plan() const { return !uses_optimizer || verdict.planner >= PlannedBy::postgres; }
  };

  // Plans the query with both planners. The optimizer's side gets the plan that it would get with `optimizer.enabled`
  // on, which may be the stock planner's after a bypass, a fallback or an override.
  explicit Comparison(const char* query, Sandbox sandbox = {});

  // Raises an error for a statement that writes or locks rows.
  void run();
  const char* explain(Side& side, ExplainAs style);

  // Returns the cost of the optimizer's plan with the listed rules disabled. Empty if the optimizer then makes no plan.
  std::optional<double> cost_without(const char* rules);

  // Whether both plans returned the same rows. Empty unless both have run to completion.
  std::optional<bool> same_result() const;

  std::array<Side, 2> sides{Side{"postgres", false}, Side{"optimizer", true}};
  uint64 query_id = 0;  // Under which autopilot knows it.
  bool has_placeholders = false;
  bool has_effects = false;  // It writes or locks rows.
  bool is_volatile = false;

 private:
  // Plans the query for one side inside the sandbox, and passes the plan to `use`. Returns false if the time limit
  // stopped it. The query is parsed again each time, because the locks of one trial are released before the next.
  bool trial(Side& side, FunctionRef<void(const PlannedQuery&)> use);
  void plan_only(Side& side, FunctionRef<void(const PlannedQuery&)> use);
  void time_one_run(Side& side);

  const char* query_;
  Sandbox sandbox_;
};

}  // namespace pg
