// Drops the rows that fail a predicate, and keeps the order and distribution of the rest.
#pragma once

#include "physical/operator.h"
#include "physical/run_condition.h"

namespace optimizer {

class RowFilter final : public Direct<RowFilter, Filter> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.passed_to().has_value(); }

  Vec<InputUse> requirements(const Costing& costing) const override {
    InputUse input{*costing.passed_to()};
    // An uncorrelated EXISTS is tested once, and if it fails the input never runs. Discount the input by that chance.
    for (const ScalarRef test : conjuncts(logical.predicate)) {
      if (test->is(ScalarKind::subquery) && test->subquery_kind == SubqueryKind::exists && test->columns.empty())
        input.risk_factor *= 1 - costing.costs().risk.chance_of_surprise;
    }
    if (const double fraction =
            fraction_before_run_condition(costing.model.estimator, costing.input().rel, logical.predicate);
        fraction < 1) {
      input.mode = InputUse::repeated;
      input.required.fraction = round_fraction(fraction * input.required.fraction);
    }
    return {input};
  }

  Price cost(Costing& costing) const override { return costing.evaluate(logical.predicate, costing.input_size().rows); }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }
};

}  // namespace optimizer
