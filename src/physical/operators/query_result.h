// The root of a statement or a subquery. It asks its input for the order of ORDER BY, and picks the result's columns.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class QueryResult final : public Direct<QueryResult, Output> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return !costing.required.is_partial(); }
  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.ordered_by(logical.order)}};
  }
  Price cost(Costing&) const override { return {}; }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
