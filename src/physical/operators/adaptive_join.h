// A join with two plans, one for few outer rows and one for many. It reads outer rows into a buffer until there are
// more than a threshold or none are left, and then runs the plan that suits their number. No row is computed twice:
// either plan reads the buffer, and then the rest of the outer rows.
#pragma once

#include "physical/operator.h"

namespace optimizer {

// The cost of handing rows through an AdaptiveJoin or an OuterRows. Batches go through whole.
inline double passing_cost(double rows, const Required& required, const CostParameters& costs) {
  return required.wants_batches() ? 0 : rows * costs.adaptive.passing_tuples * costs.cpu_tuple;
}

// Its first input is the plan that the estimates favour, and its second the other one.
class AdaptiveJoin final : public Physical<AdaptiveJoin> {
 public:
  AdaptiveJoin(double threshold, bool expects_many) : threshold(threshold), expects_many(expects_many) {}

  const char* name() const override { return "adaptive-join"; }
  String text(const Builder&, const PhysicalPlan&) const override { return name(); }

  bool delivers(const Costing& costing) const override {
    return costing.required.distribution == Distribution::single && costing.required.order.empty();
  }

  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required}, {costing.required, InputUse::streamed, /*runs=*/0}};
  }

  Price cost(Costing& costing) const override {
    return streaming(passing_cost(costing.rows(), costing.required, costing.costs()));
  }

  bool is_parallel_safe() const override { return false; }

  double threshold;  // The most outer rows that count as few.
  bool expects_many;
};

// The outer rows of the nearest AdaptiveJoin above. In the join's first plan, its input computes them. In the second it
// has no input, and reads the same rows.
class OuterRows final : public Physical<OuterRows> {
 public:
  explicit OuterRows(const ColumnSet& read_by_other) : read_by_other(read_by_other) {}

  const char* name() const override { return "outer-rows"; }
  String text(const Builder&, const PhysicalPlan&) const override { return name(); }

  bool delivers(const Costing& costing) const override { return !costing.required.is_partial(); }

  Vec<InputUse> requirements(const Costing& costing) const override {
    return Vec<InputUse>(costing.inputs.size(), {costing.required});
  }

  Price cost(Costing& costing) const override {
    return streaming(passing_cost(costing.rows(), costing.required, costing.costs()));
  }

  bool is_parallel_safe() const override { return false; }

  ColumnSet read_by_other;  // The columns that the second plan's join reads.
};

}  // namespace optimizer
