// Groups rows that arrive sorted by the keys, and keeps their order. Without keys, it aggregates all rows as one group.
// Grouping sets that the input's order does not serve are sorted again inside the operator.
#pragma once

#include <algorithm>

#include "physical/aggregation.h"
#include "physical/grouping_sets.h"
#include "physical/order.h"

namespace optimizer {

class SortedAggregate final : public PhysicalAggregate<SortedAggregate> {
 public:
  SortedAggregate(const Aggregate& aggregate, Span<ColumnId> key_order, Span<SortKey> presorted = {})
      : PhysicalAggregate(aggregate), presorted(presorted), key_order_(key_order) {}

  const char* name() const override { return "sorted"; }

  // Chooses the order of the input: the required keys, then the other keys of the aggregate, and then `presorted`.
  const SortedAggregate* specialise(const Costing& costing) const override {
    if (!suits_distribution(logical, costing.required)) return nullptr;
    if (!logical.grouping_sets.empty()) return with_input_order(ascending(rollups(costing)[0].order));
    Vec<SortKey> order = to_vec(costing.required.order);
    ColumnSet ordered = columns_of(order);
    for (const ColumnId key : key_order_) {
      if (!ordered.contains(key)) order.push_back({key});
      ordered.add(key);
    }
    append(order, presorted);
    return with_input_order(order);
  }

  bool delivers(const Costing& costing) const override {
    if (!logical.grouping_sets.empty()) return costing.required.order.empty();
    // A carried column follows from the keys, so sorting by it too splits no group.
    return std::ranges::all_of(costing.required.order, [&](const SortKey& key) {
      return key.custom_operator == 0 && (contains(logical.keys, key.column) || logical.carried.contains(key.column));
    });
  }

  Vec<InputUse> requirements(const Costing& costing) const override {
    const Required sorted = costing.required.ordered_by(input_order_);
    return {is_blocking() ? InputUse{sorted.read_whole(), InputUse::consumed} : InputUse{sorted}};
  }

  Price cost(Costing& costing) const override {
    CostModel& model = costing.model;
    const Size input = costing.input_size();
    const double comparing = input.rows * model.key_weight(ColumnSet(logical.keys)) * costing.costs().cpu_operator;
    Price price = streaming(comparing) + price_of_calls(logical, costing, presorted);
    if (!logical.grouping_sets.empty()) {
      const double sorting = model.formulas.sort(input, model.key_shapes(costing.input().rel, input_order_)).total;
      price += streaming(double(rollups(costing).size() - 1) * (sorting + comparing));
    }
    return is_blocking() ? price.up_front() : price;
  }

  Span<SortKey>
      presorted;  // The order of the rows within a group. The calls with this ORDER BY need no sort of their own.

 private:
  const SortedAggregate* with_input_order(Span<SortKey> order) const {
    auto* copy = make<SortedAggregate>(*this);
    copy->input_order_ = keep(order);
    return copy;
  }

  bool is_blocking() const { return logical.keys.empty() || !logical.grouping_sets.empty(); }
  Vec<Rollup> rollups(const Costing& costing) const {
    return sorted_rollups(costing.model.estimator.builder(), logical.grouping_sets);
  }

  Span<ColumnId> key_order_;  // The keys, in the order in which to sort by them.
  Span<SortKey> input_order_;
};

}  // namespace optimizer
