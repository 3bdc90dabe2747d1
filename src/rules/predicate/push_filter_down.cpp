//   Filter[p](Op(R))  =>  Op(Filter[p'](R))
// `can_filter_below` holds the condition for each operator. A filter never passes a Limit, which is how `OFFSET 0`
// stays a fence.
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PushFilterDown final : Rule {
  Pattern pattern() const override {
    return match<Filter>(match<Project, ProjectSet, Aggregate, Window, Sort, DistinctOn, SetOp, Barrier, With>());
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel below = rel->input();
    const ScalarRef predicate = rel->as<Filter>().predicate;
    if (below->is<With>())
      return out.add(build.with_inputs(below, {below->left(), build.filter(predicate, below->right())}));

    const Split split = split_conjuncts(predicate, [&](ScalarRef c) { return can_filter_below(build, below, c); });
    if (split.chosen.empty()) return;
    const ScalarRef pushed = build.all_of(split.chosen);
    Vec<Rel> inputs = to_vec(below->inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = build.filter(restate_for_input(build, below, i, pushed), inputs[i]);
    out.add(build.filter(split.rest, build.with_inputs(below, inputs)));
  }
};

const Register<PushFilterDown> push_filter_down_rule(
    {"PushFilterDown", "predicate", RuleKind::rewrite,
     "Tests a predicate below a projection, grouping, window, set operation, CTE or barrier.", Need::essential});

}  // namespace
}  // namespace optimizer
