// The cost-based planner: its entry point, and the state that its tasks share. After StarRocks' Cascades optimizer.
#pragma once

#include <array>

#include "cascades/effort.h"
#include "cascades/memo.h"
#include "cascades/scheduler.h"

namespace optimizer::cascades {

// The memo's rules, arranged by when they fire. Each list has the highest priority first.
struct RuleIndex {
  using Rules = std::vector<const RuleEntry*>;

  explicit RuleIndex(const Registry& registry);

  // The rules of one phase whose patterns can have this operator at their root.
  const Rules& for_operator(Phase phase, Rel rel) const { return lists[static_cast<int>(phase)][rel->op->kind()]; }

  std::array<Rules, operator_kind_count> lists[static_cast<int>(Phase::post_pass) + 1];
  RuleMask optional;  // The local explorations that a first plan can do without.
};

struct Options {
  RuleMask disabled;
  Tracer* tracer = nullptr;
  RuleMask forced{};             // Rules whose results beat the rest of their groups, whatever they cost.
  RuleMask tries_unpromising{};  // Rules that fire wherever they are correct, even if not promising.
  std::uint32_t chaos_seed = 0;  // For tests: unless it is zero, each step's cost is off by up to ten times.
  bool prune = true;             // Off only to test that pruning loses nothing.
};

class Search {
 public:
  Search(const RuleIndex& rules, RuleContext& context, CostModel& cost_model, Clock& clock, const Options& options)
      : rules(rules),
        context(context),
        cost_model(cost_model),
        options(options),
        memo(context.build),
        effort(context.settings, rules.optional & ~options.forced),
        scheduler(clock, context.settings.timeout_ms, context.settings.memory_limit_bytes) {}

  // Copies the tree into the memo, and returns its cheapest plan that meets the requirement, or null if there is none.
  // Tasks may call this too, for a subquery or a join's input, and then use the same memo.
  const PhysicalPlan* best_plan(Rel rel, const Required& required);

  // Drops every group's best plans, so that the next search costs the groups again. No search may be running.
  void forget_winners();

  // The work of planning so far, in units of cost. It is counted, not timed.
  double planning_cost() const;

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
  // Emptied lists that EnforceAndCost reuses. The arena frees nothing, so new lists would take up most of its memory.
  Vec<Vec<Step>> spare_steps;
};

}  // namespace optimizer::cascades
