// Tells where a query block ends. The stock planner computes such a block's outputs once for each of its rows.
#pragma once

#include "ir/node.h"

namespace optimizer {

// Whether the rows come from an operator that ends a query block, such as a grouping or a LIMIT.
inline bool ends_block(Rel rel) {
  while (rel->is<Filter>() || rel->is<Project>()) rel = rel->input();
  return rel->is<Limit>() || rel->is<Aggregate>() || rel->is<Window>() || rel->is<DistinctOn>() || rel->is<Sort>() ||
         rel->is<ProjectSet>() || rel->is<SetOp>() || rel->is<Barrier>() || rel->is<Lock>();
}

}  // namespace optimizer
