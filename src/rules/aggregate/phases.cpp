#include "rules/aggregate/phases.h"

#include <algorithm>

#include "ir/properties.h"
#include "stats/estimator.h"

namespace optimizer {

void reduce_keys(const Builder& build, Aggregate& aggregate, Rel input) {
  Vec<ColumnId> widest_first = aggregate.keys;
  std::ranges::stable_sort(widest_first, std::greater(), [&](ColumnId key) { return build.info(key).width; });
  for (const ColumnId key : widest_first) {
    const ColumnSet others = ColumnSet(aggregate.keys) - ColumnSet{key};
    if (others.empty() || !input->properties().closure(others).contains(key)) continue;
    std::erase(aggregate.keys, key);
    aggregate.carried.add(key);
  }
}

bool is_worth_rewriting(RuleContext& context, Rel join) {
  return context.settings.chaos_seed != 0 || context.estimator.rows(join) >= rows_worth_rewriting;
}

}  // namespace optimizer
