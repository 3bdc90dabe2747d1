// One query under both planners.
#pragma once

#include "pg/compare/execution.h"
#include "pg/compare/row_digest.h"
#include "pg/compare/sandbox.h"
#include "pg/entry/verdict.h"

namespace pg {

class Comparison {
 public:
  struct Side {
    const char* name;
    bool uses_optimizer;
    const char* disabled_rules = nullptr;  // In place of the setting.
    Verdict verdict;
    double planning_ms = HUGE_VAL;  // The best of several, like `execution_ms`.
    double cost = 0;
    std::optional<double> execution_ms;  // These two are empty without a run, or if the time limit stopped it.
    std::optional<RowDigest> rows;

    const char* planned_by() const { return uses_optimizer ? describe(verdict) : "postgres"; }
    bool has_stock_plan() const { return !uses_optimizer || verdict.planner >= PlannedBy::postgres; }
  };

  // Plans the query. Our side gets what it would with `optimizer.enabled` on: a bypass, fallback or override included.
  explicit Comparison(const char* query, Sandbox sandbox = {});

  void run();
  const char* explain(Side& side, ExplainAs style);

  // Of the plan that we would make without these rules. Empty if we would make none.
  std::optional<double> cost_without(const char* rules);

  // Empty unless both have run to the end.
  std::optional<bool> same_result() const;

  std::array<Side, 2> sides{Side{"postgres", false}, Side{"optimizer", true}};
  bool has_placeholders = false;
  bool is_volatile = false;

 private:
  // Parses and plans afresh, as the locks of one trial do not last until the next. False if the time limit stopped it.
  bool trial(Side& side, FunctionRef<void(const PlannedQuery&)> use);
  void plan_only(Side& side, FunctionRef<void(const PlannedQuery&)> use);
  void time_one_run(Side& side);

  const char* query_;
  Sandbox sandbox_;
};

}  // namespace pg
