// Frees a subquery of its outer references by lifting the filters that hold them.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The original is `Filter[predicates](rel)`, and `rel` reads none of the outer columns.
struct Hoisted {
  Rel rel;
  Vec<ScalarRef> predicates;
};

// Nothing if a reference sits anywhere else, or below an operator that a filter cannot rise above.
std::optional<Hoisted> hoist_correlation(Builder& build, Rel rel, const ColumnSet& outer);

}  // namespace optimizer
