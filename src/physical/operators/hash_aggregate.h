// Groups its whole input in a hash table, which spills if it must, and returns the groups in no order.
#pragma once

#include "physical/aggregation.h"

namespace optimizer {

class HashAggregate final : public PhysicalAggregate<HashAggregate> {
 public:
  using PhysicalAggregate::PhysicalAggregate;

  const char* name() const override { return "hashed"; }

  bool delivers(const Costing& costing) const override {
    return costing.required.order.empty() && suits_distribution(logical, costing.required);
  }

  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.read_whole(), InputUse::consumed}};
  }

  Price cost(Costing& costing) const override {
    CostModel& model = costing.model;
    const ColumnSet keys(logical.keys);
    Size groups{costing.rows(), model.estimator.width(keys | logical.carried)};
    for (const Item& call : logical.calls)
      groups.width += costing.costs().memory.aggregate_state_bytes + call.value->function->aggregate.state_bytes;
    Size lookups = costing.input_size();
    lookups.rows *= groups_per_row(logical);

    const double grouping = model.formulas.hash_grouping(lookups, model.key_weight(keys), groups);
    Price price = (streaming(grouping) + price_of_calls(logical, costing)).up_front();
    price.expected.startup -= groups.rows * costing.costs().cpu_tuple;  // Only returning the groups is left.
    return price;
  }

  bool is_enabled(const Costing& costing) const override { return costing.enabled().hash_aggregate; }
};

}  // namespace optimizer
