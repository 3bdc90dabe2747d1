//   Filter[p](Block[q])  =>  Block[q AND p],    for a query block that the stock planner plans
// The stock planner gets `SELECT ... FROM (block) WHERE p`, and applies its own conditions to moving p further: not
// below a LIMIT, a volatile output or a window that p does not partition, and into a security barrier only if
// leakproof. A volatile conjunct stays above, and so does a subquery that runs per row, since its plan is ours to make.
// It is a converter, and so fires last, because the rules that infer predicates and keys do not look into a block.
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PushFilterIntoBlock final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Generate>()); }
  bool check(Rel rel, RuleContext&) const override { return rel->input()->as<Generate>().generator->block != nullptr; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Split split = split_conjuncts(rel->as<Filter>().predicate, [](ScalarRef conjunct) {
      return !conjunct->has(Features::is_volatile | Features::has_subplan);
    });
    if (split.chosen.empty()) return;
    out.add(build.filter(split.rest, with_filter(build, rel->input()->as<Generate>(), build.all_of(split.chosen))));
  }
};

const Register<PushFilterIntoBlock> push_filter_into_block_rule(
    {"PushFilterIntoBlock", "predicate", RuleKind::converter,
     "Hands a predicate to a block that the stock planner plans, which may send it to a foreign server.",
     Need::essential});

}  // namespace
}  // namespace optimizer
