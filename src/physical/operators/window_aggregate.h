// Computes window functions over rows that are sorted by partition and order, and keeps that order.
#pragma once

#include "physical/operator.h"
#include "physical/order.h"

namespace optimizer {

class WindowAggregate final : public Direct<WindowAggregate, Window> {
 public:
  explicit WindowAggregate(const Window& window) : Direct(window), order_(order_of(window)) {}

  bool delivers(const Costing& costing) const override {
    if (costing.required.is_partial()) return false;
    return only_numbers_rows() ? costing.is_met_by({{logical.calls[0].column}}) : costing.is_met_by(order_);
  }

  Vec<InputUse> requirements(const Costing& costing) const override {
    if (order_.empty() && !only_numbers_rows()) return {{costing.required.all_rows(), InputUse::consumed}};
    Required input = costing.required.ordered_by(order_);
    input.may_stop_early = true;  // Under a run condition.
    return {{input}};
  }

  Price cost(Costing& costing) const override {
    const CostParameters& costs = costing.costs();
    if (only_numbers_rows()) return streaming(costing.rows() * costs.cpu_tuple);
    const double per_row = costs.executor.window_tuples * costs.cpu_tuple +
                           costing.model.key_weight(columns_of(order_)) * costs.cpu_operator;
    return streaming(costing.rows() * per_row) + costing.evaluate(logical.calls, costing.rows());
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }

 private:
  // Whether it is `row_number() OVER ()`, which streams its input and returns it in the order of the numbers.
  bool only_numbers_rows() const {
    return order_.empty() && logical.calls.size() == 1 && logical.calls[0].value->function->rank == Rank::row_number;
  }

  Span<SortKey> order_;
};

}  // namespace optimizer
