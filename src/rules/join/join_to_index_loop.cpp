//   Join[p](L, R)  =>  Apply(L, R with p pushed down to its scans)
// The right side then reads the left's columns as parameters. A predicate moves only where a filter could, so a leaky
// one never enters a security barrier, and a volatile right side, which must run once, is left alone.
#include "base/interrupt.h"
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "join_order/lookup.h"
#include "rule_api/registry.h"
#include "rules/setop/arms.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

bool holds_join(Rel rel) {
  check_interrupts();
  return rel->is<Join>() || rel->is<MultiJoin>() || std::ranges::any_of(rel->inputs, holds_join);
}

struct JoinToIndexLoop final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    const JoinKind kind = rel->as<Join>().kind;
    const Rel right = rel->right();
    // An inner join's own inputs are probed in its other orders.
    return kind != JoinKind::full && (kind != JoinKind::inner || !is_flattenable(right));
  }
  bool is_promising(Rel rel, RuleContext& context) const override {
    // A look-up through a join has that join planned anew, so it must stand a chance against reading the whole input.
    const double lookups = context.estimator.rows(rel->left());
    return !holds_join(rel->right()) ||
           context.promise().rows_per_lookup * lookups < context.estimator.cumulative_rows(rel->right());
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Join& join = rel->as<Join>();
    // The stock planner, too, tests a join's condition within the arms of a UNION ALL.
    const Split on = split_conjuncts(join.on, [&](ScalarRef c) {
      return is_union_all(rel->right()) || !needs_guard(build, rel->right(), c->columns);
    });
    const Lookup probe = make_lookup(build, rel->right(), build.all_of(on.chosen));
    if (probe.rel == nullptr) return;
    const ScalarRef residual = build.all_of({probe.residual, build.all_of(on.rest)});
    out.add(build.node(IndexApply{join.kind, residual}, {rel->left(), probe.rel}));
  }
};

const Register<JoinToIndexLoop> join_to_index_loop_rule(
    {"JoinToIndexLoop", "join", RuleKind::exploration,
     "Looks up each left row's matches by an index, through grouping, joins and UNION ALL too.", Need::essential});

}  // namespace
}  // namespace optimizer
