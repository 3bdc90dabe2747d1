//   Join[p](L, R)  =>  IndexApply(L, R with p pushed down to its scans)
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

bool contains_join(Rel rel) {
  check_interrupts();
  return rel->is<Join>() || rel->is<MultiJoin>() || std::ranges::any_of(rel->inputs, contains_join);
}

// With `for_first_rows`, the rule fires only where part of the rows is read, which makes for fewer look-ups.
template <bool for_first_rows>
struct JoinToIndexLoop final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    if (for_first_rows && (context.required->fraction == 1 || !contains_join(rel->right()))) return false;
    const JoinKind kind = rel->as<Join>().kind;
    const Rel right = rel->right();
    // Where the right side of an inner join is itself a join, other join orders look up its inputs one at a time.
    return kind != JoinKind::full && (kind != JoinKind::inner || !is_flattenable(right));
  }
  // A look-up into a join has that join planned again, so the look-ups must be few beside the rows that it reads.
  bool is_promising(Rel rel, RuleContext& context) const override {
    if (!contains_join(rel->right())) return true;
    if ((rel->as<Join>().on->columns & rel->right()->columns).is_subset_of(rel->right()->properties().constant))
      return false;
    const double lookups = context.estimator.rows(rel->left());
    const double rows = context.estimator.cumulative_rows(rel->right());
    const bool are_few = lookups * context.promise().rows_per_lookup < rows ||
                         may_repay_lookups(context.estimator, rel->right(), lookups);
    return for_first_rows ? !are_few && lookups * context.required->fraction < rows : are_few;
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Join& join = rel->as<Join>();
    // A conjunct on a column that a fallible expression computes stays in the join. A UNION ALL is the exception, as
    // the stock planner also pushes a join's condition into the arms.
    const Split on = split_conjuncts(join.on, [&](ScalarRef c) {
      return is_union_all(rel->right()) || !needs_guard(build, rel->right(), c->columns);
    });
    const Lookup lookup = make_lookup(build, rel->right(), build.all_of(on.chosen));
    if (lookup.rel == nullptr) return;
    const ScalarRef residual = build.all_of({lookup.residual, build.all_of(on.rest)});
    out.add(build.node(IndexApply{join.kind, residual}, {rel->left(), lookup.rel}));
  }
};

const Register<JoinToIndexLoop<true>> look_up_join_for_first_rows_rule(
    {"LookUpJoinForFirstRows", "join", RuleKind::exploration,
     "Looks up each left row's matches in a whole join, where a LIMIT or EXISTS reads only a few left rows.",
     Need::essential, 0, Phase::per_requirement});

const Register<JoinToIndexLoop<false>> join_to_index_loop_rule(
    {"JoinToIndexLoop", "join", RuleKind::exploration,
     "Looks up each left row's matches by an index, through grouping, joins and UNION ALL too.", Need::essential});

}  // namespace
}  // namespace optimizer
