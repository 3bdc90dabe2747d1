//   Apply(Filter[p AND q](T), Aggregate[f](Filter[p AND k' = k](T')))  =>  Filter[q](Window[f by k](Filter[p](T)))
// After Zuzarte and others, "WinMagic", 2003. T may be a join. The outer filters must imply the subquery's. A
// null k equals nothing, so a FILTER hides that partition's rows from f. The window also computes f for the partitions
// that q empties, so f must be infallible.
#include "algebra/aggregate_call.h"
#include "algebra/alignment.h"
#include "algebra/premises.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "physical/order.h"
#include "rule_api/registry.h"
#include "rules/aggregate/index_groups.h"
#include "rules/subquery/keyed_aggregate.h"
#include "rules/subquery/unnester.h"

namespace optimizer {
namespace {

struct AggregateToWindow final : Rule {
  Pattern pattern() const override { return match<Apply>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return rel->as<Apply>().kind == JoinKind::inner && !rel->has(Features::is_volatile) &&
           !rel->right()->has(Features::fallible) && reads_stored_rows(rel->right());
  }

  bool is_promising(Rel rel, RuleContext& context) const override {
    return is_worth_unnesting(context, rel->left(), rel->right());
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto subquery = take_apart_keyed_aggregate(build, rel->right(), rel->left()->columns);
    if (!subquery || !subquery->aggregate->as<Aggregate>().keys.empty()) return;
    const Block outer = gather_block(build, rel->left(), Reach::inner_joins);
    const Block inner = gather_block(build, subquery->source, Reach::inner_joins);
    const auto aligned = align_self_correlation(build, inner, outer, subquery->correlation);
    if (!aligned) return;

    const Vec<ColumnId> keys = (subquery->correlation->columns & rel->left()->columns).list();
    Window window{ascending(keys), {}, build.catalog().frame(/*whole_partition=*/true), nullptr, nullptr};
    const ScalarRef has_key = has_values(build, (ColumnSet(keys) - rel->left()->properties().not_null).list());
    for (const auto& [column, call] : subquery->aggregate->as<Aggregate>().calls) {
      window.calls.push_back(
          {column, build.catalog().as_window(build, restricted(build, aligned->restate(build, call), has_key))});
      if (window.calls.back().value == nullptr) return;
    }
    const Vec<ScalarRef> below = aligned->restate_all(build, inner.where);
    const Premises tested(build, below);
    const Vec<ScalarRef> above =
        split_conjuncts(build.all_of(outer.where), [&](ScalarRef c) { return tested.imply(c); }).rest;
    const Rel rows = build.filter(above, build.node(std::move(window), {join_members(build, aligned->members, below)}));
    out.add_unnormalized(build.filter(rel->as<Apply>().on, wrap(build, subquery->above, rows)));
  }
};

const Register<AggregateToWindow> aggregate_to_window_rule(
    {"AggregateToWindow", "subquery", RuleKind::exploration,
     "Computes a correlated aggregate over the outer query's own tables as a window, in one pass."});

}  // namespace
}  // namespace optimizer
