#include "cascades/search.h"

#include <algorithm>

#include "cascades/tasks.h"
#include "physical/subquery_plans.h"

namespace optimizer::cascades {

RuleIndex::RuleIndex(const Registry& registry) {
  Rules by_priority = registry.rules();
  std::ranges::stable_sort(by_priority, std::greater(), &RuleEntry::priority);
  for (const RuleEntry* entry : by_priority) {
    const bool explores = entry->kind == RuleKind::exploration;
    if (!explores && entry->kind != RuleKind::implementation) continue;
    // A rule with a positive priority must fire before the first plan is costed, so it does not count as optional.
    optional.set(entry->index,
                 explores && entry->phase == Phase::local && entry->need == Need::optional && entry->priority <= 0);
    for (OperatorKind kind = 0; kind < operator_kind_count; ++kind) {
      if (entry->pattern.operators.test(kind)) lists[static_cast<int>(entry->phase)][kind].push_back(entry);
    }
  }
}

void Search::forget_winners() {
  for (Group* group : memo.groups()) group->winners.clear();
  cost_model.subqueries.forget_plans();
}

double Search::planning_cost() const {
  const CostParameters::Effort& costs = context.settings.costs.effort;
  return cost_model.paths.time_spent() + costs.task_cost * static_cast<double>(scheduler.tasks_run()) +
         costs.node_cost * static_cast<double>(context.build.size());
}

const PhysicalPlan* Search::best_plan(Rel rel, const Required& required) {
  Group* group = memo.copy_in(rel);
  if (group->derived == nullptr) scheduler.run(make<DeriveStats>(group), *this);
  Required simplified = required;
  cost_model.simplify(*group->derived, simplified);
  Winner& winner = group->winner(simplified);
  if (winner.plan == nullptr && !winner.in_progress && winner.lower_bound < no_bound) {
    scheduler.run(make<OptimizeGroup>(group, winner, no_bound), *this);
  }
  return winner.plan;
}

}  // namespace optimizer::cascades
