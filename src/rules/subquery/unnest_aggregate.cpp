//   Apply(L, Aggregate[f](Filter[k = x](R)))  =>  LeftJoin[k = x](L, Aggregate[f by k](R))
//                                             or  LeftJoin[k = x](L, Aggregate[f by k](SemiJoin[k = x](R, L)))
// An outer row without matches gets nulls from the join, where the aggregate of no rows might be something else. So
// `count` is wrapped in COALESCE, and an aggregate whose empty value is unknown is left alone (Kim's "count bug").
// R's other filters now see every key's rows, so they must be infallible, and in the first form so must f. The second
// reads L twice, so L must give the same rows twice. What the subquery does with the aggregate's result is done after
// the join.
#include <algorithm>

#include "ir/facts.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"
#include "rule/registry.h"
#include "rules/subquery/correlation.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct Subquery {
  Vec<Rel> above;  // The projections and filters on the aggregate's result, outermost first.
  const Aggregate* aggregate;
  Rel source;  // The aggregate's input, without its correlated filters.
  ScalarRef correlation;
  ColumnSet keys;
  bool fallible;
};

std::optional<Subquery> take_apart(Builder& build, Rel right, const ColumnSet& outer) {
  Vec<Rel> above;
  for (; right->is<Project>() || right->is<Filter>(); right = right->input()) above.push_back(right);
  const auto* aggregate = right->try_as<Aggregate>();
  if (aggregate == nullptr || !aggregate->is_plain() || right->op->reads.intersects(outer)) return std::nullopt;
  const auto hoisted = hoist_correlation(build, right->input(), outer);
  if (!hoisted || hoisted->predicates.empty() || hoisted->rel->has(Traits::fallible)) return std::nullopt;
  ColumnSet keys;
  for (const ScalarRef predicate : hoisted->predicates) {
    const auto restriction = restriction_on(predicate, hoisted->rel->columns);
    if (!restriction || restriction->comparison != Comparison::equal || predicate->has(Traits::has_subplan))
      return std::nullopt;
    keys.add(restriction->column);
  }
  return Subquery{
      above, aggregate, hoisted->rel, build.all_of(hoisted->predicates), keys, right->op->traits.has(Traits::fallible)};
}

// Null if this combination of join and subquery has no such form.
Rel unnest(RuleContext& context, Rel rel, const Subquery& subquery, Rel source) {
  Builder& build = context.build;
  const Apply& apply = rel->as<Apply>();
  Aggregate grouped = *subquery.aggregate;
  const bool one_row = grouped.keys.empty();
  grouped.carried = grouped.carried - subquery.keys;
  append(grouped.keys, (subquery.keys - ColumnSet(grouped.keys)).list());
  Vec<Item> repairs;
  for (Item& call : grouped.calls) {
    const auto on_no_rows = call.value->function->aggregate.on_no_rows;
    if (!one_row || on_no_rows == AggregateFacts::OnNoRows::null) continue;
    if (on_no_rows == AggregateFacts::OnNoRows::unknown) return nullptr;
    const ColumnId wanted = std::exchange(call.column, build.new_column_like(call.column));
    repairs.push_back({wanted, build.builtin(Builtin::coalesce, {build.column(call.column), build.bigint(0)})});
  }
  Rel groups = build.node(std::move(grouped), {source});
  const auto finish = [&](Rel below) {
    for (auto op = subquery.above.rbegin(); op != subquery.above.rend(); ++op) below = build.with_inputs(*op, {below});
    return below;
  };

  if (apply.kind != JoinKind::inner) {
    // The join decides on the finished rows, so they must be finished before it.
    groups = finish(groups);
    const bool fallible =
        std::ranges::any_of(subquery.above, [](Rel op) { return op->op->traits.has(Traits::fallible); });
    if (one_row || fallible || apply.on->has(Traits::fallible) || groups->outer.intersects(rel->left()->columns))
      return nullptr;
    return build.join(apply.kind, build.all_of({subquery.correlation, apply.on}), rel->left(),
                      context.normalizer.normalize(groups));
  }
  groups = context.normalizer.normalize(groups);
  const bool keeps_unmatched =
      one_row && !(repairs.empty() && subquery.above.empty() && rejects_nulls(apply.on, groups->columns));
  const Rel joined =
      build.join(keeps_unmatched ? JoinKind::left : JoinKind::inner, subquery.correlation, rel->left(), groups);
  return build.filter(apply.on, finish(build.project(std::move(repairs), joined)));
}

struct UnnestAggregate final : Rule {
  Pattern pattern() const override { return match<Apply>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return !rel->as<Apply>().from_join && !rel->right()->has(Traits::is_volatile);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel left = rel->left();
    const auto subquery = take_apart(build, rel->right(), left->columns);
    if (!subquery) return;
    const auto add = [&](Rel source) {
      if (const Rel result = unnest(context, rel, *subquery, source)) out.add(result);
    };
    if (!subquery->fallible) add(subquery->source);

    if (left->has(Traits::is_volatile | Traits::unrepeatable)) return;
    const double wanted = context.estimator.groups(left, subquery->correlation->columns & left->columns);
    if (!subquery->fallible &&
        2 * wanted > context.estimator.groups(context.normalizer.normalize(subquery->source), subquery->keys))
      return;
    const Copy copy = copy_tree(build, left);
    add(build.join(JoinKind::semi, substitute(build, subquery->correlation, copy.renamed), subquery->source, copy.rel));
  }
};

const Register<UnnestAggregate> entry(
    {"UnnestAggregate", "subquery", RuleKind::exploration,
     "Computes a correlated aggregate once for all keys, or for the wanted ones, and joins it."});

}  // namespace
}  // namespace optimizer
