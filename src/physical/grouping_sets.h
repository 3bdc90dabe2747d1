#pragma once

#include "ir/operator.h"

namespace optimizer {

// Grouping sets that one sort order serves, because each is a prefix of it.
struct Rollup {
  Vec<ColumnId> order;
  Vec<std::size_t> prefix_lengths;  // Longest first.
};

// Covers the sets with few rollups, greedily.
Vec<Rollup> sorted_rollups(Span<ColumnSet> sets);

}  // namespace optimizer
