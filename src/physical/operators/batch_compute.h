// A filter or a projection over batches.
#pragma once

#include "physical/batching.h"

namespace optimizer {

class BatchCompute final : public BatchOperator<BatchCompute> {
 public:
  explicit BatchCompute(const Filter& filter) : conditions(conjuncts(filter.predicate)) {}
  explicit BatchCompute(const Project& project) : items(project.items) {}

  const char* name() const override { return "batch"; }

  bool delivers(const Costing& costing) const override { return may_work_ahead(costing.required); }
  Vec<InputUse> requirements(const Costing& costing) const override { return {{costing.required.in(Format::batches)}}; }
  Price cost(Costing& costing) const override {
    Price price = overhead(costing);
    for (const ScalarRef condition : conditions)
      price += evaluate_in_batches(costing, condition, costing.input_size().rows);
    for (const Item& item : items) price += evaluate_in_batches(costing, item.value, costing.rows());
    return price;
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }

  Span<ScalarRef> conditions;
  Span<Item> items;
};

}  // namespace optimizer
