// Builds a block's rows from a view's (Goldstein and Larson, "Optimizing Queries Using Materialized Views", 2001).
//
//   scan of the view --filter--> --union with the tables--> --further joins--> --roll-up--> the block's outputs
#pragma once

#include "views/alignment.h"

namespace optimizer::views {

struct Substitute {
  Rel rel;  // A draft.
  Compensations compensations;
};

struct MatchContext {
  Builder& build;
  Algebra& algebra;
  const Block& query;
  const Premises& premises;  // From the block's `where`.
};

// `scan_view` makes a scan of the stored columns, once the view is known to hold the rows.
std::variant<Substitute, Refusal> substitute_view(const MatchContext& context, const Block& view,
                                                  FunctionRef<Rel()> scan_view);

}  // namespace optimizer::views
