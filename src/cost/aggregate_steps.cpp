// Hashed and sorted aggregation.
#include <algorithm>

#include "cost/executor_model.h"
#include "ir/properties.h"
#include "physical/grouping_sets.h"
#include "physical/order.h"

namespace optimizer {
namespace {

// Groups formed within one share are only ever partial.
bool suits_distribution(const Costing& costing, const Aggregate& aggregate) {
  return costing.is_partial() ? aggregate.is_partial() : aggregate.phase != AggregatePhase::partial_per_worker;
}

double set_count(const Aggregate& aggregate) { return std::max<double>(1, double(aggregate.grouping_sets.size())); }

// Adds what both algorithms pay for the calls themselves and for returning the groups.
void charge_calls(const Costing& costing, Step& step, const Aggregate& aggregate, double input_rows) {
  costing.charge(step, aggregate.calls, input_rows);
  for (const Item& call : aggregate.calls) {
    const AggregateProperties& properties = call.value->function->aggregate;
    // A further grouping set shares the arguments, and has a transition of its own.
    step.cost.total += (costing.rows() + input_rows * (set_count(aggregate) - 1)) * call.value->function->cost;
    // Packing a state into bytes, or unpacking it, costs a few transitions.
    if (aggregate.is_partial()) step.cost.total += 3 * costing.rows() * call.value->function->cost;
    if (aggregate.phase == AggregatePhase::final && properties.state_bytes > 0)
      step.cost.total += 3 * input_rows * call.value->function->cost;
    if (properties.distinct || properties.ordered) {
      constexpr double sort_setup_tuples = 20;
      const Size group{input_rows * set_count(aggregate) / costing.rows(), double(call.value->type->width)};
      step.cost.total +=
          costing.rows() * (costing.model.formulas.sort(group).total + sort_setup_tuples * costing.costs().cpu_tuple);
    }
  }
  step.cost.total += costing.rows() * costing.costs().cpu_tuple;
  step.groups = costing.rows();
}

// The keys, led by the required order. Nothing if that order is not one of keys.
std::optional<Vec<SortKey>> grouping_order(const Costing& costing, const Aggregate& aggregate) {
  if (!aggregate.grouping_sets.empty()) {
    if (!costing.required.order.empty()) return std::nullopt;
    return ascending(sorted_rollups(costing.model.estimator.builder(), aggregate.grouping_sets)[0].order);
  }
  Vec<SortKey> order;
  // A carried column follows from the keys, so sorting by it too splits no group.
  const ColumnSet sortable = ColumnSet(aggregate.keys) | aggregate.carried;
  for (const SortKey& key : costing.required.order) {
    if (key.custom_operator != 0 || !sortable.contains(key.column)) return std::nullopt;
    order.push_back(key);
  }
  ColumnSet ordered = columns_of(order);
  for (const ColumnId key : aggregate.keys) {
    if (!ordered.contains(key)) order.push_back({key});
    ordered.add(key);
  }
  return order;
}

}  // namespace

void add_hash_aggregate_steps(const Costing& costing) {
  const auto& aggregate = costing.rel->as<Aggregate>();
  if (!costing.required.order.empty() || !suits_distribution(costing, aggregate)) return;
  ExecutorModel& model = costing.model;
  const Size input = model.size(costing.rel->input(), costing.required);
  Size groups{costing.rows(), model.estimator.width(ColumnSet(aggregate.keys) | aggregate.carried)};
  for (const Item& call : aggregate.calls) groups.width += 16 + call.value->function->aggregate.state_bytes;

  const Size lookups{input.rows * set_count(aggregate), input.width};
  const double grouping = model.formulas.hash_grouping(lookups, model.key_weight(ColumnSet(aggregate.keys)), groups);
  Step& step =
      costing.add(Algorithm::hash_aggregate, {0, grouping}, {{costing.required.read_whole(), InputUse::consumed}});
  charge_calls(costing, step, aggregate, input.rows);
  step.cost.startup = step.cost.total - groups.rows * costing.costs().cpu_tuple;
  step.disabled = !costing.enabled().hash_aggregate;
}

void add_sorted_aggregate_steps(const Costing& costing) {
  const auto& aggregate = costing.rel->as<Aggregate>();
  if (!suits_distribution(costing, aggregate)) return;
  const auto order = grouping_order(costing, aggregate);
  if (!order) return;
  ExecutorModel& model = costing.model;
  const Size input = model.size(costing.rel->input(), costing.required);
  const bool blocks = aggregate.keys.empty() || !aggregate.grouping_sets.empty();
  InputUse use{costing.required.ordered_by(keep(*order))};
  if (blocks) use = {use.required.read_whole(), InputUse::consumed};

  const double comparing = input.rows * model.key_weight(ColumnSet(aggregate.keys)) * costing.costs().cpu_operator;
  Step& step = costing.add(Algorithm::sorted_aggregate, {0, comparing}, {use});
  charge_calls(costing, step, aggregate, input.rows);
  if (!aggregate.grouping_sets.empty()) {
    const auto further_sorts =
        static_cast<double>(sorted_rollups(model.estimator.builder(), aggregate.grouping_sets).size() - 1);
    step.cost.total +=
        further_sorts * (model.formulas.sort(input, model.key_shapes(costing.rel->input(), *order)).total + comparing);
  }
  if (blocks) step.cost.startup = step.cost.total;
}

}  // namespace optimizer
