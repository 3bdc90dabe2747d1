#include "physical/cost_model.h"

#include "physical/operator.h"
#include "physical/order.h"

namespace optimizer {

namespace {

// Whether the column is computed from one that an index has an expression of.
bool is_indexed_expression(Estimator& estimator, Rel rel, ColumnId column) {
  if (const auto* scan = rel->try_as<Scan>()) return columns_of(scan->computed).contains(column);
  const auto* project = rel->try_as<Project>();
  if (project == nullptr) return false;
  const auto item = std::ranges::find(project->items, column, &Item::column);
  if (item == project->items.end()) return false;
  return std::ranges::any_of((item->value->columns & rel->input()->columns).list(), [&](ColumnId argument) {
    const ColumnStats read = estimator.column(rel->input(), argument);
    return read.source->is<Scan>() && contains(read.source->as<Scan>().table->sorted_expressions, read.attribute);
  });
}

}  // namespace

const Derived& CostModel::derive(Rel normal_form) {
  auto* derived = make<Derived>(normal_form, estimator.stats(normal_form));
  Rel source = normal_form;
  while (source->is<Project>() || source->is<Filter>()) source = source->input();
  if (const auto* window = source->try_as<Window>()) derived->natural_order = order_of(*window);
  if (const auto* limit = source->try_as<Limit>()) derived->natural_order = limit->order;
  if (const auto* sort = source->try_as<Sort>()) {
    derived->natural_order = sort->order;
    derived->sorted_subquery = source;
  }
  return *derived;
}

Span<SortKey> Derived::simplified(Span<SortKey> order) const {
  for (const auto& [asked, simplest] : simplified_orders) {
    if (asked == order) return simplest;
  }
  const Span<SortKey> asked = keep(order);
  return simplified_orders.emplace_back(asked, simplify_order(rel, asked)).second;
}

void CostModel::simplify(const Derived& relation, Required& required) const {
  const bool may_stop = required.may_stop();
  if (!required.order.empty()) required.order = relation.simplified(required.order);
  if (relation.rel->outer.empty()) required.loops = 1;
  if (required.order.empty()) required.bound = 0;
  if (relation.stats.rows <= 1) required.fraction = 1;
  if (relation.rel->inputs.size() > 1 && !relation.rel->is<SetOp>()) required.needs_position = false;
  required.may_stop_early =
      may_stop && required.fraction == 1 && required.order.empty() && relation.rel->has(Features::fallible);
}

Span<const PhysicalOperator*> CostModel::enforcers() const { return OperatorRegistry::global().enforcers; }

Vec<KeyShape> CostModel::key_shapes(Rel rel, Span<SortKey> order) {
  Vec<KeyShape> shapes;
  double combinations = 1;
  for (const SortKey& key : order) {
    if (combinations >= estimator.rows(rel)) break;
    shapes.push_back({estimator.column(rel, key.column).distinct, key_weight({key.column})});
    combinations *= shapes.back().distinct;
  }
  return shapes;
}

// Collatable and wide types, such as text and `numeric`, are passed by reference and compared byte by byte.
double CostModel::key_weight(const ColumnSet& keys) const {
  double weight = 0;
  for (const ColumnId key : keys) {
    const Type& type = estimator.builder().type(key);
    weight += type.collation != 0 || type.width > 8 ? settings.costs.executor.wide_key_weight : 1;
  }
  return weight;
}

bool CostModel::may_come_sorted(Rel rel, ColumnId column) {
  if (const auto* aggregate = rel->try_as<Aggregate>(); aggregate != nullptr && contains(aggregate->keys, column))
    return true;
  if (is_indexed_expression(estimator, rel, column)) return true;
  const ColumnStats stats = estimator.column(rel, column);
  if (const auto* scan = stats.source->try_as<Scan>()) return scan->may_sort_by(stats.attribute);
  return stats.source->is<SetOp>();
}

}  // namespace optimizer
