#include "rules/limit/top_rows.h"

#include <algorithm>

#include "algebra/aggregate_call.h"
#include "ir/predicate.h"
#include "ir/properties.h"

namespace optimizer {
namespace {

std::optional<TopRows> of_ranks(Builder& build, Rel filter) {
  const Rel rel = filter->input();
  const auto* window = &rel->as<Window>();
  // Every call must be a ranking function, as those depend on no later row. A bound on `rank()` needs the last row's
  // ties too, and a bound on `dense_rank()` does not limit the number of rows.
  if (window->order.empty() || std::ranges::any_of(window->partition, &SortKey::custom_operator) ||
      std::ranges::any_of(window->calls, [](const Item& call) { return call.value->function->rank == Rank::none; })) {
    return std::nullopt;
  }
  for (const ScalarRef conjunct : conjuncts(filter->as<Filter>().predicate)) {
    const auto bound = restriction_on(conjunct, rel->columns);
    if (!bound || bound->comparison == Comparison::other || bound->comparison > Comparison::equal) continue;
    const std::int64_t count = integer_value(bound->value).value_or(0);
    for (const auto& [column, call] : window->calls) {
      if (column != bound->column || count <= 0 || call->function->rank == Rank::dense_rank) continue;
      return TopRows{rel->input(),
                     columns_of(window->partition),
                     {window->order, build.bigint(count), nullptr, call->function->rank == Rank::rank}};
    }
  }
  return std::nullopt;
}

TopRows of_distinct(Builder& build, Rel rel) {
  const auto& distinct = rel->as<DistinctOn>();
  Vec<SortKey> order = distinct.order;
  std::erase_if(order, [&](const SortKey& key) { return distinct.keys.contains(key.column); });
  return {rel->input(), distinct.keys, {order, build.bigint(1), nullptr}};
}

std::optional<TopRows> of_extreme(Builder& build, Rel rel) {
  const auto& aggregate = rel->as<Aggregate>();
  if (!aggregate.is_plain() || aggregate.keys.empty() || aggregate.calls.size() != 1) return std::nullopt;
  const ScalarRef call = aggregate.calls[0].value;
  if (!is_extreme(call) || call->args.size() != 1 || !call->args[0]->is(ScalarKind::column)) return std::nullopt;
  const ColumnId value = call->args[0]->column;
  if (!rel->input()->columns.contains(value)) return std::nullopt;
  const bool descending = call->function->aggregate.name == AggregateProperties::Name::max;
  // MIN and MAX ignore nulls, so nulls must sort last. For the MAX of a NOT NULL column, NULLS FIRST is equivalent, and
  // is the order of an index that is read backwards.
  const SortKey order{value, descending, descending && rel->input()->properties().not_null.contains(value)};
  return TopRows{rel->input(), ColumnSet(aggregate.keys), {{order}, build.bigint(1), nullptr}};
}

}  // namespace

Rel TopRows::over(Builder& build, Rel original, Rel other_source) const {
  return build.with_inputs(
      original, {original->input() == source ? other_source : build.with_inputs(original->input(), {other_source})});
}

std::optional<TopRows> as_top_rows(Builder& build, Rel rel) {
  if (rel->has(Features::is_volatile)) return std::nullopt;
  const auto top = rel->is<Filter>()       ? of_ranks(build, rel)
                   : rel->is<DistinctOn>() ? of_distinct(build, rel)
                                           : of_extreme(build, rel);
  // Over a sorted subquery, that subquery's order decides among rows that tie, and a rewrite would lose it.
  return top && !top->source->is<Sort>() ? top : std::nullopt;
}

}  // namespace optimizer
