// Builds a substitute: a tree that computes a query block from a view (Goldstein and Larson, "Optimizing Queries Using
// Materialized Views", 2001).
//
//   scan of the view --filter--> --union with the tables--> --further joins--> --roll-up--> the block's outputs
#pragma once

#include "views/aligned_view.h"

namespace optimizer::views {

struct Substitute {
  Rel rel;  // Not yet normalized: the heuristic program still has to run on this tree.
  Compensations compensations;
};

struct MatchContext {
  Builder& build;
  const Block& query;
  const Premises& premises;  // From the query's `where`.
};

// The substitute under the first alignment that has one, or else the refusal that got furthest. `scan_view` makes a
// scan of the view's stored columns, and is called only once the view is known to hold the rows.
std::variant<Substitute, Refusal> substitute_view(const MatchContext& context, const Block& view,
                                                  FunctionRef<Rel()> scan_view);

}  // namespace optimizer::views
