// A UNION ALL whose arms cannot be divided among workers, such as whole aggregates. It is a Gather over a Parallel
// Append, in which each arm is run by one process alone.
#pragma once

#include <algorithm>

#include "hints/outline.h"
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

  // The processes take the arms in this order. With the longest first, they finish at about the same time. An outline
  // lists them itself, counting from one.
  static Vec<std::size_t> order_of_arms(const PhysicalPlan& plan) {
    const auto rank = [&](std::size_t arm) {
      if (plan.required.outline == nullptr) return std::pair(-plan.input(arm).cost.total, arm);
      const Span<hints::Term> listed = plan.required.outline->below_projections().words;
      const auto is_arm = [&](const hints::Term& term) {
        return hints::number_in(term, 0) == static_cast<double>(arm + 1);
      };
      return std::pair(static_cast<double>(std::ranges::find_if(listed, is_arm) - listed.begin()), arm);
    };
    Vec<std::size_t> arms(plan.inputs.size());
    for (std::size_t i = 0; i < arms.size(); ++i) arms[i] = i;
    std::ranges::sort(arms, {}, rank);
    return arms;
  }

  const SetOp& logical;
  int workers;
};

}  // namespace optimizer
