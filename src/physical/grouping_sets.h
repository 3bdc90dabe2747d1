// Decides whether keys can be grouped by sorting or by hashing, and arranges grouping sets into sort orders.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Grouping sets that one sort order serves, because each is a prefix of it.
struct Rollup {
  Vec<ColumnId> order;
  Vec<std::size_t> prefix_lengths;  // Longest first.
};

bool can_sort(const Builder& build, const ColumnSet& keys);
bool can_hash(const Builder& build, const ColumnSet& keys, Span<Item> calls);

// Arranges the grouping sets into few rollups, greedily. It leaves out the unsortable ones, which have to be hashed.
Vec<Rollup> sorted_rollups(const Builder& build, Span<ColumnSet> sets);

}  // namespace optimizer
