// Simple decorrelation: removes a subquery's outer references by pulling up the filters that contain them.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// A subquery with its correlated filters pulled up. The original is `Filter[predicates](rel)`, and `rel` reads none of
// the outer columns.
struct Hoisted {
  Rel rel;
  Vec<ScalarRef> predicates;

  // Whether `rel` could fail where the original did not. It now sees all rows, not only those that `predicates` pass.
  bool may_add_errors() const { return !predicates.empty() && rel->has(Features::fallible); }
};

// Pulls up the filters and inner join conditions of `rel` that read `outer`. Empty if an outer reference is anywhere
// else, or below an operator that a filter cannot be pulled above, such as an Aggregate.
std::optional<Hoisted> hoist_correlation(Builder& build, Rel rel, const ColumnSet& outer);

}  // namespace optimizer
