// Builds a substitute: a tree that computes a query block from a view (Goldstein and Larson, "Optimizing Queries Using
// Materialized Views", 2001).
//
//   the view --policies--> --filter--> --union with the tables--> --further joins--> --roll-up--> the block's outputs
#pragma once

#include "views/aligned_view.h"
#include "views/source.h"

namespace optimizer::views {

struct Substitute {
  Rel rel;             // Not yet normalized: the heuristic program still has to run on this tree.
  const Table* table;  // That of the view's scan.
  Compensations compensations;
};

struct MatchContext {
  Builder& build;
  const Block& query;
  const Premises& premises;  // From the query's `where`.
};

struct OfferedView {
  ViewSource& source;
  const EnabledView& view;
  const Block& definition;
};

// The substitute under the first alignment that has one, or else the refusal that got furthest.
std::variant<Substitute, Refusal> substitute_view(const MatchContext& context, const OfferedView& offered);

}  // namespace optimizer::views
