//   Join[l = k](L, Aggregate[f by k](R))  =>  Aggregate[f by L's key, k](Join[l = k](L, R))
// Yan and Larson's "lazy aggregation". L needs a key without nulls, so that each of its rows keeps groups of its own.
// The parts of the condition that read a call's result, or that could tell a group's rows apart, are tested above the
// Aggregate.
#include "ir/guards.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/aggregate/moves.h"
#include "rules/promise.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct PullAggregateAboveJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), match<Aggregate>(any_input())); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->right()->as<Aggregate>();
    // An unrepeatable aggregate may rely on the order of its input, which the join would lose.
    return rel->as<Join>().kind == JoinKind::inner && aggregate.is_plain() && !aggregate.calls.empty() &&
           !rel->has(Features::is_volatile) && !rel->right()->has(Features::unrepeatable);
  }

  bool is_promising(Rel rel, RuleContext& context) const override {
    return is_worth_replanning(context, rel->right()->input()) &&
           context.promise().group_reduction * context.estimator.rows(rel) < context.estimator.rows(rel->right());
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel left = rel->left();
    const Rel grouped = rel->right();
    ColumnSet key;
    for (const ColumnId column : left->columns) {
      if (build.type(column).is_safe_to_sort()) key.add(column);
    }
    if (!left->properties().is_key(key)) return;
    const Split on =
        split_conjuncts(rel->as<Join>().on, [&](ScalarRef c) { return can_filter_below(build, grouped, c); });
    if (on.chosen.empty()) return;

    for (const ColumnId column : key.list()) {
      if (left->properties().is_key(key - ColumnSet{column})) key = key - ColumnSet{column};
    }
    Aggregate pulled = grouped->as<Aggregate>();
    append(pulled.keys, key.list());
    pulled.carried |= left->columns - key;
    const Rel rows = guard_outputs(build, grouped->input(), rel->op->reads);
    const Rel joined = build.join(JoinKind::inner, build.all_of(on.chosen), left, rows);
    out.add_unnormalized(build.filter(on.rest, build.node(std::move(pulled), {joined})),
                         {.at_root = aggregate_moves()});
  }
};

const Register<PullAggregateAboveJoin> pull_aggregate_above_join_rule(
    {"PullAggregateAboveJoin", "aggregate", RuleKind::exploration,
     "Joins a grouped view's rows before grouping them, when the join keeps few of its groups."});

}  // namespace
}  // namespace optimizer
