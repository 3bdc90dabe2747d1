// Computes further columns for each row.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class Projection final : public Direct<Projection, Project> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.passed_to().has_value(); }

  Vec<InputUse> requirements(const Costing& costing) const override {
    Required input = *costing.passed_to();
    input.bound = costing.required.bound;
    return {{input}};
  }

  Price cost(Costing& costing) const override {
    // Most nodes can compute expressions themselves. A Sort cannot, so above one they need a Result node.
    const double result_node = costing.required.order.empty() ? 0 : costing.rows() * costing.costs().cpu_operator;
    return streaming(result_node) + costing.evaluate(logical.items, costing.rows());
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
