#include "physical/grouping_sets.h"

#include <algorithm>

namespace optimizer {

bool can_sort(const Builder& build, const ColumnSet& keys) {
  return std::ranges::all_of(keys.list(), [&](ColumnId key) { return build.type(key).family != 0; });
}

// A DISTINCT or ordered call sorts its group's rows, which the executor does only for one group at a time.
bool can_hash(const Builder& build, const ColumnSet& keys, Span<Item> calls) {
  const auto sorts = [](const Item& call) {
    return call.value->function->aggregate.distinct || call.value->function->aggregate.ordered;
  };
  return !keys.empty() && std::ranges::none_of(calls, sorts) &&
         std::ranges::all_of(keys.list(), [&](ColumnId key) { return build.type(key).hashable; });
}

Vec<Rollup> sorted_rollups(const Builder& build, Span<ColumnSet> sets) {
  Vec<ColumnSet> by_size = to_vec(sets);
  std::erase_if(by_size, [&](const ColumnSet& set) { return !can_sort(build, set); });
  std::ranges::stable_sort(by_size, std::greater(), &ColumnSet::size);
  Vec<Vec<ColumnSet>> chains;
  for (const ColumnSet& set : by_size) {
    auto chain = std::ranges::find_if(chains, [&](const Vec<ColumnSet>& c) { return set.is_subset_of(c.back()); });
    if (chain == chains.end()) chain = chains.emplace(chain);
    chain->push_back(set);
  }

  Vec<Rollup> rollups;
  for (const Vec<ColumnSet>& chain : chains) {
    Rollup& rollup = rollups.emplace_back();
    for (auto set = chain.rbegin(); set != chain.rend(); ++set)
      append(rollup.order, (*set - ColumnSet(rollup.order)).list());
    for (const ColumnSet& set : chain) rollup.prefix_lengths.push_back(set.size());
  }
  return rollups;
}

}  // namespace optimizer
