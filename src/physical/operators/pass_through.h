// Returns its input as it is, for the logical operators that only constrain the planner: Narrow and Barrier.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class PassThrough final : public Physical<PassThrough> {
 public:
  const char* name() const override { return direct_algorithm.data(); }
  String text(const Builder& build, const PhysicalPlan& plan) const override {
    return plan.rel->is<Narrow>() ? "" : labelled("", build, plan);
  }

  bool can_return_batches() const override { return true; }
  bool delivers(const Costing& costing) const override { return costing.passed_to().has_value(); }
  Vec<InputUse> requirements(const Costing& costing) const override {
    Required input = *costing.passed_to();
    input.bound = costing.required.bound;
    return {{input}};
  }
  Price cost(Costing&) const override { return {}; }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
