// Materializes a CTE, its first input, for the CteReaders in its second input, whose rows it returns. It runs in the
// leader, as workers cannot share the stored rows.
#pragma once

#include "physical/operator.h"
#include "physical/order.h"

namespace optimizer {

class CteProducer final : public Direct<CteProducer, With> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.required.distribution == Distribution::single; }
  Vec<InputUse> requirements(const Costing& costing) const override {
    // The rows are computed only as far as the readers ask for them.
    Required stored = costing.required.all_rows().ordered_by(stored_order(*logical.cte, logical.attributes));
    stored.may_stop_early = true;
    return {{stored, InputUse::consumed}, {costing.required}};
  }
  Price cost(Costing& costing) const override {
    return streaming(costing.model.formulas.material(costing.input_size(0), 0)).up_front();
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t input) const override {
    return input == 1 ? std::optional(0.0) : std::nullopt;
  }
};

}  // namespace optimizer
