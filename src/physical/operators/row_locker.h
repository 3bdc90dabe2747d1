// Locks each row as it is read. It asks its input for the order of ORDER BY, but promises none.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class RowLocker final : public Direct<RowLocker, Lock> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.required.is_plain(); }
  Vec<InputUse> requirements(const Costing& costing) const override {
    Required input = costing.required.ordered_by(logical.order);
    input.needs_position = false;  // WHERE CURRENT OF takes the row from the lock.
    return {{input}};
  }
  // Rechecks are rare, and are not charged.
  Price cost(Costing& costing) const override { return streaming(costing.rows() * costing.costs().cpu_tuple); }
};

}  // namespace optimizer
