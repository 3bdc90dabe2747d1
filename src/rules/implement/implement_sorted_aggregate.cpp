// A sorted aggregate needs sortable keys. With grouping sets, at least one set must be sortable, and each of the others
// sortable or hashable.
#include <algorithm>

#include "ir/properties.h"
#include "physical/grouping_sets.h"
#include "physical/operators/sorted_aggregate.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// The grouping's keys in the order of an index that has them all among its first columns, or else as they are written.
Vec<ColumnId> keys_in_index_order(Estimator& estimator, Rel rel) {
  const Vec<ColumnId>& keys = rel->as<Aggregate>().keys;
  const Rel source = keys.size() < 2 ? nullptr : estimator.column(rel->input(), keys[0]).source;
  if (source == nullptr || !source->is<Scan>()) return keys;
  const Scan& scan = source->as<Scan>();
  for (const Vec<int>& index : scan.table->sorted) {
    Vec<ColumnId> order;
    for (const int number : index) {
      const auto attribute = std::ranges::find(scan.attributes, number, &Attribute::number);
      if (attribute == scan.attributes.end()) break;
      const bool is_key = contains(keys, attribute->column) && !contains(order, attribute->column);
      if (!is_key && !source->properties().constant.contains(attribute->column)) break;
      if (is_key) order.push_back(attribute->column);
    }
    if (order.size() == keys.size()) return order;
  }
  return keys;
}

// The ORDER BY of the first call that has one by columns. Empty if another call relies on the order that its rows have.
Vec<SortKey> order_for_calls(Rel rel) {
  Vec<SortKey> order;
  for (const auto& [column, call] : rel->as<Aggregate>().calls) {
    if (call->has(Features::is_volatile) || (call->has(Features::unrepeatable) && !call->function->aggregate.ordered))
      return {};
    if (order.empty()) order = order_of_call(call, rel->input()->columns);
  }
  return order;
}

struct ImplementSortedAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->as<Aggregate>();
    const auto sorts = [&](const ColumnSet& keys) { return can_sort(context.build, keys); };
    const auto runs = [&](const ColumnSet& keys) {
      return sorts(keys) || can_hash(context.build, keys, aggregate.calls);
    };
    if (aggregate.grouping_sets.empty()) return sorts(ColumnSet(aggregate.keys));
    return std::ranges::any_of(aggregate.grouping_sets, sorts) && std::ranges::all_of(aggregate.grouping_sets, runs);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const auto& aggregate = rel->as<Aggregate>();
    out.implement(make<SortedAggregate>(aggregate, aggregate.keys));
    if (!aggregate.grouping_sets.empty()) return;
    const Vec<ColumnId> indexed = keys_in_index_order(context.estimator, rel);
    if (indexed != aggregate.keys) out.implement(make<SortedAggregate>(aggregate, keep(indexed)));
    if (const Vec<SortKey> order = order_for_calls(rel);
        !order.empty() && context.settings.executor.presorted_aggregates)
      out.implement(make<SortedAggregate>(aggregate, keep(indexed), keep(order)));
  }
};

const Register<ImplementSortedAggregate> implement_sorted_aggregate_rule(
    {"ImplementSortedAggregate", "implement", RuleKind::implementation,
     "Groups rows that arrive sorted, or aggregates them all as one group.", Need::required, 9});

}  // namespace
}  // namespace optimizer
