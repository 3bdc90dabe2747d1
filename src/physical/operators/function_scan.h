// Reads a function in FROM, a table function or a transition table.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class FunctionScan final : public Direct<FunctionScan, Generate> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.required.is_plain(); }
  Vec<InputUse> requirements(const Costing&) const override { return {}; }
  Price cost(Costing& costing) const override {
    return streaming(costing.rows() * costing.costs().cpu_tuple) + costing.evaluate(logical.args, 1);
  }
};

}  // namespace optimizer
