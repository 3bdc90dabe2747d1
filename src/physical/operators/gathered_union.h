// A UNION ALL whose arms cannot be divided among workers, such as whole aggregates. It is a Gather over a Parallel
// Append, in which each arm is run by one process alone.
#pragma once

#include <algorithm>

#include "physical/operator.h"

namespace optimizer {

class GatheredUnion final : public Physical<GatheredUnion> {
 public:
  GatheredUnion(const SetOp& set, int workers) : logical(set), workers(workers) {}

  const char* name() const override { return "gathered-union"; }
  String text(const Builder& build, const PhysicalPlan& plan) const override {
    return labelled("gathered", build, plan);
  }

  bool delivers(const Costing& costing) const override {
    return costing.required.distribution == Distribution::single && costing.required.order.empty();
  }

  // The processes share the work evenly, unless one arm has more than a process's share of it.
  Vec<InputUse> requirements(const Costing& costing) const override {
    double total = 0;
    double largest = 0;
    for (const Derived* arm : costing.inputs) {
      const double work = costing.model.estimator.cumulative_rows(arm->rel);
      total += work;
      largest = std::max(largest, work);
    }
    Required in_worker = costing.required.all_rows();
    in_worker.distribution = Distribution::replicated;
    const double share = std::max(largest / total, 1 / parallel_divisor(workers, costing.costs()));
    return Vec<InputUse>(costing.inputs.size(), {in_worker, InputUse::streamed, share});
  }

  Price cost(Costing& costing) const override { return {costing.model.formulas.gather(costing.rows())}; }
  bool is_parallel_safe() const override { return false; }

  const SetOp& logical;
  int workers;
};

}  // namespace optimizer
