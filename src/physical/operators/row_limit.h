// LIMIT and OFFSET. It tells its input what fraction of the rows it will read, so that a fast start can win.
#pragma once

#include <algorithm>

#include "physical/operator.h"

namespace optimizer {

class RowLimit final : public Direct<RowLimit, Limit> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override {
    return !costing.required.is_partial() && costing.is_met_by(logical.order);
  }

  Vec<InputUse> requirements(const Costing& costing) const override {
    const auto skipped = static_cast<double>(integer_value(logical.offset).value_or(0));
    const auto fraction_for = [&](double rows) { return (skipped + rows) / costing.input_size().rows; };
    InputUse input{costing.required.ordered_by(logical.order), InputUse::repeated};
    input.expected_fraction = std::clamp(fraction_for(costing.rows()), 0.0, 1.0);
    input.required.fraction = round_fraction(fraction_for(costing.rows() * costing.required.fraction));
    input.required.may_stop_early |= logical.count != nullptr;
    if (logical.count != nullptr && !logical.with_ties) input.required.bound = round_loops(skipped + costing.rows());
    return {input};
  }

  Price cost(Costing& costing) const override {
    Price price;
    for (const ScalarRef bound : {logical.count, logical.offset}) {
      if (bound != nullptr) price += costing.evaluate(bound, 1);
    }
    return price;
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
