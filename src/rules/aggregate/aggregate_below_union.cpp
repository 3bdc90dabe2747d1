//   Aggregate[count(*) by k](A UNION ALL B)
//     =>  Aggregate[sum(n) by k](Aggregate[n := count(*) by k](A) UNION ALL Aggregate[n := count(*) by k](B))
// Every call must be one that can be rolled up. Why: each arm's aggregate can then go below that arm's joins, read the
// ends of its index, or skip through it.
#include "algebra/roll_up.h"
#include "rule_api/registry.h"
#include "rules/aggregate/moves.h"
#include "rules/promise.h"
#include "rules/setop/arms.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct AggregateBelowUnion final : Rule {
  Pattern pattern() const override { return match<Aggregate>(maybe<Project>(match<SetOp>())); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && is_union_all(rel->input()->is<Project>() ? rel->input()->input() : rel->input()) &&
           std::ranges::all_of(aggregate.calls, can_roll_up, &Item::value);
  }

  bool is_promising(Rel rel, RuleContext& context) const override {
    return is_worth_replanning(context, rel->input()) &&
           context.estimator.rows(rel->input()) >= context.promise().rows_per_arm_group * context.estimator.rows(rel);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Block parts = gather_block(build, rel, Reach::top_join);
    const Rel all = parts.members[0].rel;
    if (!is_union_all(all) || std::ranges::any_of(parts.aggregate.calls, [](const Item& call) {
          return call.value->has(Features::has_subplan);
        }))
      return;
    RollUp upper(build, parts.aggregate);
    Aggregate lower{parts.aggregate.keys, parts.aggregate.carried};
    for (const Item& call : parts.aggregate.calls)
      upper.add(call, [&](ScalarRef part) { return result_of(build, lower, part); });

    Vec<Rel> arms;
    for (std::size_t i = 0; i < all->inputs.size(); ++i)
      arms.push_back(build.node(lower, {build.project(parts.computed_keys(), as_arm(build, all, i))}));
    out.add_unnormalized(upper.over(unite(build, arms[0]->columns, arms)), {.at_root = aggregate_moves()});
  }
};

const Register<AggregateBelowUnion> aggregate_below_union_rule(
    {"AggregateBelowUnion", "aggregate", RuleKind::exploration,
     "Aggregates each arm of a UNION ALL, and combines the results."});

}  // namespace
}  // namespace optimizer
