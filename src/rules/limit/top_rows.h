// The usual spellings of "the first few rows of each group", as one thing:
//
//   Filter[row_number() <= n](Window(R))      DistinctOn(R)      Aggregate[max(x) by k](R)
//
// Each gives the same result over any part of R that holds each group's first rows.
#pragma once

#include "ir/builder.h"
#include "rule_api/pattern.h"

namespace optimizer {

struct TopRows {
  Rel source;
  ColumnSet keys;
  Limit limit;  // For one group.

  // The operator, which is one of those above, over another source.
  Rel over(Builder& build, Rel original, Rel other_source) const;
};

// Any of those spellings, over a source that matches `source`.
inline Pattern top_rows_of(const Pattern& source) {
  return either(match<Filter>(match<Window>(source)), match<DistinctOn, Aggregate>(source));
}

// The match of such a pattern. Nothing if the operator needs more than the first rows, or if anything is volatile.
std::optional<TopRows> as_top_rows(Builder& build, Rel rel);

}  // namespace optimizer
