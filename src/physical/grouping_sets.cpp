#include "physical/grouping_sets.h"

#include <algorithm>

namespace optimizer {

Vec<Rollup> sorted_rollups(Span<ColumnSet> sets) {
  Vec<ColumnSet> by_size = to_vec(sets);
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
