// Writes all its input's rows, however few of its own are read. As in the stock planner, the writing itself has no
// cost: it is the same in every plan.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class TableWriter final : public Direct<TableWriter, Modify> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.required.is_plain(); }
  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.read_whole().ordered_by(logical.order), InputUse::consumed}};
  }
  Price cost(Costing&) const override { return {}; }
};

}  // namespace optimizer
