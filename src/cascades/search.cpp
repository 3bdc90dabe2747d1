#include "cascades/search.h"

#include <algorithm>

#include "stats/estimator.h"

#include "cascades/tasks.h"

namespace optimizer::cascades {

RuleIndex::RuleIndex(const Registry& registry) {
  // A rule with a promise goes before the first plan, so it is never put off.
  for (const RuleEntry* entry : registry.rules()) {
    const bool is_optional = entry->kind == RuleKind::exploration && entry->need == Need::optional;
    optional.set(entry->index, is_optional && entry->promise <= 0);
  }
  for (OperatorKind kind = 0; kind < operator_kind_count; ++kind) {
    for (const RuleEntry* entry : registry.rules()) {
      const bool for_memo = entry->kind == RuleKind::exploration || entry->kind == RuleKind::implementation;
      if (for_memo && entry->pattern.operators.test(kind)) by_operator[kind].push_back(entry);
    }
    std::ranges::stable_sort(by_operator[kind], std::greater(), &RuleEntry::promise);
  }
}

const PhysicalPlan* Search::best_plan(Rel rel, const Required& required) {
  if (memo.groups().empty()) context.estimator.consider_sampling(rel);
  Group* group = memo.copy_in(rel);
  Winner& winner = group->winner(cost_model.simplify(group->representative, required));
  if (winner.plan == nullptr && !winner.in_progress && winner.lower_bound < no_bound) {
    scheduler.run(make<OptimizeGroup>(group, winner, no_bound), *this);
  }
  return winner.plan;
}

}  // namespace optimizer::cascades
