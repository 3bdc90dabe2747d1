// DISTINCT ON: reads sorted rows, and returns each one whose keys differ from the previous row's.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class FirstOfGroup final : public Direct<FirstOfGroup, DistinctOn> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override {
    return !costing.required.is_partial() && costing.is_met_by(logical.order);
  }
  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.ordered_by(logical.order)}};
  }
  Price cost(Costing& costing) const override {
    return streaming(costing.input_size().rows * double(logical.keys.size()) * costing.costs().cpu_operator);
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
