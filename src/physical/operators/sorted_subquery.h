// A subquery's ORDER BY. It only asks its input for the order, which an index or a sort enforcer then supplies.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class SortedSubquery final : public Direct<SortedSubquery, Sort> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override {
    return !costing.required.is_partial() && costing.is_met_by(logical.order);
  }
  Vec<InputUse> requirements(const Costing& costing) const override {
    Required input = costing.required.ordered_by(logical.order);
    input.bound = costing.required.bound;
    return {{input}};
  }
  Price cost(Costing&) const override { return {}; }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
