// Groups batches in a hash table, or aggregates them as one group if there are no keys.
#pragma once

#include "physical/aggregation.h"
#include "physical/batching.h"

namespace optimizer {

class BatchAggregate final : public PhysicalAggregate<BatchAggregate> {
 public:
  using PhysicalAggregate::PhysicalAggregate;

  const char* name() const override { return "batch"; }
  bool can_return_batches() const override { return true; }

  bool delivers(const Costing& costing) const override {
    return costing.required.order.empty() && suits_distribution(logical, costing.required);
  }

  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.read_whole().in(Format::batches), InputUse::consumed}};
  }

  Price cost(Costing& costing) const override {
    CostModel& model = costing.model;
    const CostParameters& costs = costing.costs();
    const ColumnSet keys(logical.keys);
    const Size input = costing.input_size();
    Size groups{costing.rows(), model.estimator.width(keys | logical.carried)};
    Price reading;
    double finishing = 0;
    for (const Item& call : logical.calls) {
      const Function& function = *call.value->function;
      const bool has_kernel = runs_as_kernel(function);
      groups.width +=
          has_kernel ? costs.batch.state_bytes : costs.memory.aggregate_state_bytes + function.aggregate.state_bytes;
      const double transition = has_kernel ? costs.batch.transition_tuples * costs.cpu_tuple : function.cost;
      // Packing or unpacking a state, or dividing for an average, is done one group at a time.
      const double conversion = function.aggregate.state_bytes > 0 ? function.cost : 0;
      const bool reads_states = logical.phase == AggregatePhase::final;
      reading += streaming(input.rows * (transition + (reads_states ? conversion : 0)));
      finishing += groups.rows * (logical.is_partial() || function.aggregate.name != Name::sum ? conversion : 0);
      for (const ScalarRef argument : call.value->args) reading += evaluate_in_batches(costing, argument, input.rows);
    }
    if (!logical.keys.empty())
      reading += streaming(model.formulas.batch_grouping(input, model.key_weight(keys), groups));
    return reading.up_front() + streaming(finishing) +
           batch_overhead(model, costing.required, {groups.rows, costing.output.stats.width});
  }

  bool is_enabled(const Costing& costing) const override {
    return logical.keys.empty() || costing.enabled().hash_aggregate;
  }

 private:
  using Name = AggregateProperties::Name;

  static bool runs_as_kernel(const Function& function) {
    const Name name = function.aggregate.name;
    return name == Name::min || name == Name::max ? function.aggregate.state_bytes == 0 : name != Name::other;
  }
};

}  // namespace optimizer
