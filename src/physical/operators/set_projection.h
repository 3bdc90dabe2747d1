// Calls set-returning functions for each row, and returns a row for each of their results.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class SetProjection final : public Direct<SetProjection, ProjectSet> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.passed_to().has_value(); }
  Vec<InputUse> requirements(const Costing& costing) const override { return {{*costing.passed_to()}}; }
  Price cost(Costing& costing) const override {
    return streaming(costing.rows() * costing.costs().cpu_tuple) +
           costing.evaluate(logical.items, costing.input_size().rows);
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
