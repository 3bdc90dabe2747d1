// Reads a function in FROM, a table function or a transition table.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class FunctionScan final : public Direct<FunctionScan, Generate> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override {
    const auto numbering = std::ranges::find(logical.attributes, logical.generator->ordinality, &Attribute::number);
    if (logical.generator->ordinality == 0 || numbering == logical.attributes.end()) return costing.required.is_plain();
    return !costing.required.is_partial() && costing.is_met_by({{numbering->column}});
  }
  Vec<InputUse> requirements(const Costing&) const override { return {}; }
  Price cost(Costing& costing) const override {
    return streaming(costing.rows() * costing.costs().cpu_tuple) + costing.evaluate(logical.args, 1);
  }
};

}  // namespace optimizer
