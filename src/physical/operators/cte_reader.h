// Reads the rows that a CteProducer has stored, or the work table of a Recursion.
#pragma once

#include "physical/operator.h"
#include "physical/order.h"

namespace optimizer {

class CteReader final : public Direct<CteReader, CteScan> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override {
    return !costing.required.is_partial() && costing.is_met_by(stored_order(*logical.cte, logical.attributes));
  }
  Vec<InputUse> requirements(const Costing&) const override { return {}; }
  // Each row is copied out of the tuplestore, and then projected.
  Price cost(Costing& costing) const override { return streaming(2 * costing.rows() * costing.costs().cpu_tuple); }
};

}  // namespace optimizer
