// The enforcer of the `single` distribution: starts workers, each of which produces part of the rows, and collects
// those rows.
#pragma once

#include "physical/operator.h"

namespace optimizer {

// Whether all the group's rows are required in the leader, and workers could each produce part of them.
inline bool may_gather(const Costing& costing) {
  return costing.required.distribution == Distribution::single && costing.output.stats.workers > 0;
}

// The requirement on a Gather's input: the Gather's own, but with a partial distribution.
inline Required in_workers(const Costing& costing) {
  Required partial = costing.required;
  partial.distribution = Distribution::partial;
  partial.workers = costing.output.stats.workers;
  return partial;
}

class Gather final : public Enforcer<Gather, 30> {
 public:
  const char* name() const override { return "gather"; }

  bool delivers(const Costing& costing) const override { return may_gather(costing) && costing.required.order.empty(); }
  Vec<InputUse> requirements(const Costing& costing) const override { return {{in_workers(costing)}}; }
  Price cost(Costing& costing) const override { return {costing.model.formulas.gather(costing.rows())}; }
  bool is_parallel_safe() const override { return false; }
  std::optional<double> cost_until_empty(const PhysicalPlan& plan, std::size_t) const override {
    return plan.step.price.expected.startup;
  }
};

inline const bool has_gather = Gather::enlist();

}  // namespace optimizer
