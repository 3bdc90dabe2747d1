// Returns a list of rows that is written in the query.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class ValuesScan final : public Direct<ValuesScan, Values> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.required.is_plain(); }
  Vec<InputUse> requirements(const Costing&) const override { return {}; }
  Price cost(Costing& costing) const override {
    Price price = streaming(costing.rows() * costing.costs().cpu_tuple);
    for (const Vec<ScalarRef>& row : logical.rows) price += costing.evaluate(row, 1);
    return price;
  }
};

}  // namespace optimizer
