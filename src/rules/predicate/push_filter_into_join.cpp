//   Filter[p](InnerJoin[q](L, R))   =>  InnerJoin[q AND p](L, R)
//   Filter[p(L)](LeftJoin[q](L, R)) =>  LeftJoin[q](Filter[p](L), R),    and likewise for semi and anti joins
// A predicate on the nullable side stays: below the join it would turn rows into unmatched ones, not remove them.
// A volatile predicate stays, to run once for each joined row.
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PushFilterIntoJoin final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Join, Apply>()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel below = rel->input();
    const JoinMember join = *as_any_join(below);
    if (join.kind == JoinKind::full) return;
    const bool inner = join.kind == JoinKind::inner;
    const Split split = split_conjuncts(rel->as<Filter>().predicate, [&](ScalarRef conjunct) {
      return !conjunct->has(Features::is_volatile) && (inner || !conjunct->columns.intersects(below->right()->columns));
    });
    if (split.chosen.empty()) return;
    const ScalarRef pushed = build.all_of(split.chosen);
    const Rel joined = inner ? build.join(join.kind, build.all_of({join.on, pushed}), below->left(), below->right())
                             : build.with_inputs(below, {build.filter(pushed, below->left()), below->right()});
    out.add(build.filter(split.rest, joined));
  }
};

const Register<PushFilterIntoJoin> push_filter_into_join_rule(
    {"PushFilterIntoJoin", "predicate", RuleKind::rewrite,
     "Moves a predicate into an inner join's condition, or below the left side of another join.", Need::essential});

}  // namespace
}  // namespace optimizer
