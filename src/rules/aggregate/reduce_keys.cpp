#include "rules/aggregate/reduce_keys.h"

#include <algorithm>

#include "ir/properties.h"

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

}  // namespace optimizer
