//   SemiJoin[k = x AND y > z](L, R)  =>  SemiJoin[k = x AND m > z](L, Aggregate[m := max(y) by k](R))
// And likewise for an anti join. Some y exceeds z exactly if the greatest does, and some y differs from z exactly if
// the least or the greatest does. A null y matches nothing, and MAX ignores it.
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/promise.h"
#include "rules/subquery/extreme_test.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct SemiJoinToExtreme final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return !returns_right(rel->as<Join>().kind) && !rel->right()->has(Features::is_volatile);
  }

  bool is_promising(Rel rel, RuleContext& context) const override { return is_worth_replanning(context, rel->right()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Join& join = rel->as<Join>();
    const Rel right = rel->right();
    const auto found = as_extreme_test(join.on, right->columns);
    if (!found) return;
    const double rows_per_key = context.estimator.rows(right) / context.estimator.groups(right, found->keys);
    if (!context.is_wanted(rows_per_key >= context.promise().rows_per_extreme)) return;

    Aggregate extremes{found->keys.list()};
    Vec<ScalarRef> tests;
    for (const bool greatest : {false, true}) {
      if (found->comparison != Comparison::other && greatest != (found->comparison > Comparison::equal)) continue;
      const ScalarRef extreme = add_extreme(build, extremes, found->column, greatest);
      if (extreme == nullptr) return;
      tests.push_back(substitute(build, found->test, {{found->column, extreme}}));
    }
    const ScalarRef on = replace(build, join.on, found->test, build.any_of(tests));
    static const RuleMask this_rule = rules_named({"SemiJoinToExtreme"});
    out.add(build.join(join.kind, on, rel->left(), build.node(std::move(extremes), {right})), {.at_root = this_rule});
  }
};

const Register<SemiJoinToExtreme> semi_join_to_extreme_rule(
    {"SemiJoinToExtreme", "subquery", RuleKind::exploration,
     "Decides an EXISTS, ANY or ALL over an inequality by the least or greatest value alone."});

}  // namespace
}  // namespace optimizer
