// The enforcer of batches: collects the rows of a plan that returns one at a time. The opposite enforcer needs no
// operator, as every batch operator can return rows itself.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class RowBatcher final : public Enforcer<RowBatcher, 50> {
 public:
  const char* name() const override { return "to-batches"; }
  bool can_return_batches() const override { return true; }

  bool delivers(const Costing& costing) const override { return costing.required.wants_batches(); }
  Vec<InputUse> requirements(const Costing& costing) const override { return {{costing.required.in(Format::rows)}}; }
  Price cost(Costing& costing) const override {
    return streaming(costing.model.formulas.change_format(costing.input_size()));
  }
};

inline const bool has_row_batcher = RowBatcher::enlist();

}  // namespace optimizer
