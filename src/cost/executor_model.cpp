#include "cost/executor_model.h"

#include "physical/order.h"

namespace optimizer {

Required ExecutorModel::simplify(Rel group, Required required) {
  required.order = simplify_order(group, required.order);
  if (group->outer.empty()) required.loops = 1;
  if (required.order.empty()) required.bounded = false;
  if (required.fraction < 1 && estimator.rows(group) <= 1) required.fraction = 1;
  return required;
}

double ExecutorModel::rows_per_process(Rel group, const Required& required) {
  return clamp_rows(estimator.rows(group) / processes(required));
}

void ExecutorModel::add_steps(Algorithm algorithm, Rel expression, Rel group, const Required& required,
                              Vec<Step>& out) {
  if (required.distribution == Distribution::partial && estimator.stats(group).workers == 0) return;
  const Costing costing{*this, expression, group, required, out};
  switch (algorithm) {
    case Algorithm::nested_loop: add_nested_loop_steps(costing); break;
    case Algorithm::hash_join:
    case Algorithm::right_hash_join: add_hash_join_steps(costing, algorithm); break;
    case Algorithm::merge_join: add_merge_join_steps(costing); break;
    case Algorithm::hash_aggregate: add_hash_aggregate_steps(costing); break;
    case Algorithm::sorted_aggregate: add_sorted_aggregate_steps(costing); break;
    default: add_direct_steps(costing); break;
  }
  for (Step& step : out) step.parallel_safe &= subqueries.is_parallel_safe(*expression->op);
}

Vec<KeyShape> ExecutorModel::key_shapes(Rel rel, Span<SortKey> order) {
  Vec<KeyShape> shapes;
  double combinations = 1;
  for (const SortKey& key : order) {
    if (combinations >= estimator.rows(rel)) break;
    shapes.push_back({estimator.column(rel, key.column).distinct, key_weight({key.column})});
    combinations *= shapes.back().distinct;
  }
  return shapes;
}

// Text and `numeric` have to be found behind a pointer, and then gone through byte by byte.
double ExecutorModel::key_weight(const ColumnSet& keys) const {
  double weight = 0;
  for (const ColumnId key : keys) {
    const Type& type = estimator.builder().type(key);
    weight += type.collation != 0 || type.width > 8 ? 3 : 1;
  }
  return weight;
}

bool ExecutorModel::may_come_sorted(Rel rel, ColumnId column) {
  if (const auto* aggregate = rel->try_as<Aggregate>(); aggregate != nullptr && contains(aggregate->keys, column))
    return true;
  const ColumnStats stats = estimator.column(rel, column);
  if (stats.source->is<Scan>()) return stats.source->as<Scan>().may_sort_by(stats.attribute);
  return stats.source->is<SetOp>();
}

std::optional<Required> Costing::passed_to(Rel input) const {
  const auto order = order_for_input(group, required.order, input);
  if (!order) return std::nullopt;
  return required.ordered_by(*order);
}

Step& Costing::add(Algorithm algorithm, Cost cost, Span<InputUse> inputs) const {
  return out.emplace_back(Step{algorithm, cost, to_vec(inputs)});
}

void Costing::charge(Step& step, ScalarRef scalar, double calls) const {
  const Cost cost = model.subqueries.evaluation(scalar, calls, required.loops);
  step.cost.startup += cost.startup;
  step.cost.total += cost.total;
}

void Costing::charge(Step& step, Span<Item> items, double calls) const {
  for (const Item& item : items) charge(step, item.value, calls);
}

}  // namespace optimizer
