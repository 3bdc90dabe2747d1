// The cost-based planner: what its tasks share, and the way in. After StarRocks' Cascades optimizer.
#pragma once

#include <array>

#include "cascades/effort.h"
#include "cascades/memo.h"
#include "cascades/scheduler.h"

namespace optimizer::cascades {

// The exploration and implementation rules for each kind of operator, most promising first.
struct RuleIndex {
  explicit RuleIndex(const Registry& registry);
  std::array<std::vector<const RuleEntry*>, operator_kind_count> by_operator;
  RuleMask optional;  // The exploration rules that no decent plan depends on.
};

struct Options {
  RuleMask disabled;
  Tracer* tracer = nullptr;
  bool prune = true;  // Off only to test that pruning loses nothing.
};

class Search {
 public:
  Search(const RuleIndex& rules, RuleContext& context, CostModel& cost_model, Clock& clock, const Options& options)
      : rules(rules),
        context(context),
        cost_model(cost_model),
        options(options),
        memo(context.build),
        effort(context.settings.limits_effort ? rules.optional : RuleMask()),
        scheduler(clock, context.settings.timeout_ms, context.settings.memory_limit_bytes) {}

  // Copies the tree in and searches its group. Null if nothing meets the requirement. Tasks may call this too, for
  // a subquery or a join's input, and share the memo with their caller.
  const PhysicalPlan* best_plan(Rel rel, const Required& required);

  template <class T, class... Args>
  void push(Args&&... args) {
    scheduler.push(make<T>(std::forward<Args>(args)...));
  }

  const RuleIndex& rules;
  RuleContext& context;
  CostModel& cost_model;
  Options options;
  Memo memo;
  Effort effort;
  Scheduler scheduler;
  Vec<Vec<Step>> spare_steps;  // Emptied lists, for reuse. The arena frees nothing, and these are most of its traffic.
};

}  // namespace optimizer::cascades
