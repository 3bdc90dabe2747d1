#include "physical/aggregation.h"

#include <algorithm>

namespace optimizer {

bool suits_distribution(const Aggregate& aggregate, const Required& required) {
  return required.is_partial() ? aggregate.is_partial() : aggregate.phase != AggregatePhase::partial_per_worker;
}

double groups_per_row(const Aggregate& aggregate) {
  return std::max<double>(1, double(aggregate.grouping_sets.size()));
}

Vec<SortKey> order_of_call(ScalarRef call, const ColumnSet& input) {
  Vec<SortKey> order = to_vec(call->function->aggregate.order);
  for (SortKey& key : order) {
    const ScalarRef argument = call->args[number(key.column)];
    if (!argument->is(ScalarKind::column) || !input.contains(argument->column)) return {};
    key.column = argument->column;
  }
  return order;
}

Price price_of_calls(const Aggregate& aggregate, Costing& costing, Span<SortKey> presorted) {
  const CostParameters& costs = costing.costs();
  const double input_rows = costing.input_size().rows;
  const double groups = costing.rows();
  double total = groups * costs.cpu_tuple;
  for (const Item& call : aggregate.calls) {
    const Function& function = *call.value->function;
    // `evaluate` counts one transition for each row. Add the final functions, and further grouping sets' transitions.
    double calls = groups + input_rows * (groups_per_row(aggregate) - 1);
    if (aggregate.is_partial()) calls += costs.executor.serialization_transitions * groups;
    if (aggregate.phase == AggregatePhase::final && function.aggregate.state_bytes > 0)
      calls += costs.executor.serialization_transitions * input_rows;
    total += calls * function.cost;
    const bool is_presorted =
        !presorted.empty() && Span<SortKey>(order_of_call(call.value, costing.input().rel->columns)) == presorted;
    if ((function.aggregate.distinct || function.aggregate.ordered) && !is_presorted) {
      const Size group{input_rows * groups_per_row(aggregate) / groups, double(call.value->type->width)};
      total += groups * (costing.model.formulas.sort(group).total + costs.executor.group_sort_tuples * costs.cpu_tuple);
    }
  }
  return streaming(total) + costing.evaluate(aggregate.calls, input_rows);
}

}  // namespace optimizer
