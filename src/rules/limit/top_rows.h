// Recognises the usual forms of top-N per group, "the first few rows of each group":
//
//   Filter[row_number() <= n](Window(R))      DistinctOn(R)      Aggregate[max(x) by k](R)
//
// Each gives the same result over any part of R that holds each group's first rows.
#pragma once

#include "ir/builder.h"
#include "rule_api/pattern.h"

namespace optimizer {

struct TopRows {
  Rel source;      // R.
  ColumnSet keys;  // The columns that define the groups.
  Limit limit;     // The order and the number of the rows that are needed from each group.

  // Rebuilds `original`, the tree that this was recognised in, with `other_source` in place of `source`.
  Rel over(Builder& build, Rel original, Rel other_source) const;
};

// The pattern for any of the three forms, where R matches `source`.
inline Pattern top_rows_of(const Pattern& source) {
  return either(match<Filter>(match<Window>(source)), match<DistinctOn, Aggregate>(source));
}

// Describes a match of top_rows_of(). Empty if the operator needs more than each group's first rows, if anything is
// volatile, or if R is a sorted subquery.
std::optional<TopRows> as_top_rows(Builder& build, Rel rel);

}  // namespace optimizer
