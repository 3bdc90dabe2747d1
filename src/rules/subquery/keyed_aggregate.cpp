#include "rules/subquery/keyed_aggregate.h"

#include "ir/predicate.h"
#include "rules/subquery/correlation.h"

namespace optimizer {

std::optional<KeyedAggregate> take_apart_keyed_aggregate(Builder& build, Rel subquery, const ColumnSet& outer) {
  const Vec<Rel> above = peel(subquery);
  const auto* aggregate = subquery->try_as<Aggregate>();
  if (aggregate == nullptr || !aggregate->is_plain() || subquery->op->reads.intersects(outer)) return std::nullopt;
  const auto hoisted = hoist_correlation(build, subquery->input(), outer);
  if (!hoisted || hoisted->predicates.empty() || hoisted->may_add_errors()) return std::nullopt;

  ColumnSet keys;
  for (const ScalarRef predicate : hoisted->predicates) {
    const auto restriction = restriction_on(predicate, hoisted->rel->columns);
    if (!restriction || restriction->comparison != Comparison::equal || predicate->has(Features::has_subplan))
      return std::nullopt;
    keys.add(restriction->column);
  }
  return KeyedAggregate{above, subquery, hoisted->rel, build.all_of(hoisted->predicates), keys};
}

Vec<Rel> peel(Rel& rel) {
  Vec<Rel> peeled;
  for (; rel->is<Project>() || rel->is<Filter>(); rel = rel->input()) peeled.push_back(rel);
  return peeled;
}

Rel wrap(Builder& build, Span<Rel> peeled, Rel rel) {
  for (auto op = peeled.rbegin(); op != peeled.rend(); ++op) rel = build.with_inputs(*op, {rel});
  return rel;
}

Aggregate with_further_keys(Aggregate aggregate, const ColumnSet& keys) {
  append(aggregate.keys, (keys - ColumnSet(aggregate.keys)).list());
  aggregate.carried = aggregate.carried - keys;
  for (ColumnSet& set : aggregate.grouping_sets) set |= keys;
  return aggregate;
}

std::optional<Vec<Item>> repair_for_no_rows(Builder& build, Aggregate& aggregate) {
  Vec<Item> repairs;
  for (Item& call : aggregate.calls) {
    const auto on_no_rows = call.value->function->aggregate.on_no_rows;
    if (on_no_rows == AggregateProperties::OnNoRows::null) continue;
    if (on_no_rows == AggregateProperties::OnNoRows::unknown) return std::nullopt;
    const ColumnId wanted = std::exchange(call.column, build.new_column_like(call.column));
    repairs.push_back({wanted, build.builtin(Builtin::coalesce, {build.column(call.column), build.bigint(0)})});
  }
  return repairs;
}

}  // namespace optimizer
