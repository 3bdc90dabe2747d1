// Returns one row for each group of its sorted input, and computes further columns for it. It keeps the input's order.
#pragma once

#include "physical/operator.h"
#include "physical/order.h"

namespace optimizer {

class ProjectingGroup final : public Physical<ProjectingGroup> {
 public:
  ProjectingGroup(Span<ColumnId> keys, Span<Item> items) : order(keep(ascending(keys))), items(items) {}

  const char* name() const override { return "projecting-group"; }
  String text(const Builder& build, const PhysicalPlan&) const override { return with_order(name(), build, order); }

  // A worker that has only part of the rows cannot form whole groups.
  bool delivers(const Costing& costing) const override {
    return !costing.required.is_partial() && costing.is_met_by(order);
  }
  Vec<InputUse> requirements(const Costing& costing) const override { return {{costing.required.ordered_by(order)}}; }
  Price cost(Costing& costing) const override {
    const double comparisons = costing.input_size().rows * costing.model.key_weight(columns_of(order));
    return streaming(comparisons * costing.costs().cpu_operator) + costing.evaluate(items, costing.rows());
  }

  Span<SortKey> order;
  Span<Item> items;
};

}  // namespace optimizer
