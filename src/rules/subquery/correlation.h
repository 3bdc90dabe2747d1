// Frees a subquery of its outer references by lifting the filters that hold them.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The original is `Filter[predicates](rel)`, and `rel` reads none of the outer columns.
struct Hoisted {
  Rel rel;
  Vec<ScalarRef> predicates;

  // What stays below sees the rows of every key, and not only those that the predicates let through.
  bool may_add_errors() const { return !predicates.empty() && rel->has(Features::fallible); }
};

// Nothing if a reference sits anywhere else, or below an operator that a filter cannot rise above.
std::optional<Hoisted> hoist_correlation(Builder& build, Rel rel, const ColumnSet& outer);

}  // namespace optimizer
