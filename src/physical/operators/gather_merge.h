// Like Gather, for workers whose rows are sorted. It merges their streams, and so keeps the order.
#pragma once

#include "physical/operators/gather.h"

namespace optimizer {

class GatherMerge final : public Enforcer<GatherMerge, 40> {
 public:
  const char* name() const override { return "gather-merge"; }

  bool delivers(const Costing& costing) const override {
    return may_gather(costing) && !costing.required.order.empty();
  }
  Vec<InputUse> requirements(const Costing& costing) const override { return {{in_workers(costing)}}; }
  Price cost(Costing& costing) const override {
    return {costing.model.formulas.gather(costing.rows(), costing.output.stats.workers + 1)};
  }
  bool is_enabled(const Costing& costing) const override { return costing.enabled().gather_merge; }
  bool is_parallel_safe() const override { return false; }
  std::optional<double> cost_until_empty(const PhysicalPlan& plan, std::size_t) const override {
    return plan.step.price.expected.startup;
  }
};

inline const bool has_gather_merge = GatherMerge::enlist();

}  // namespace optimizer
