//   Join[p(L) AND q(R) AND r](L, R)  =>  Join[r](Filter[p](L), Filter[q](R))
// Only for an input whose unmatched rows the join drops: a left row that fails the condition of a left or anti join is
// still returned.
#include "ir/properties.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PushJoinCondition final : Rule {
  Pattern pattern() const override { return match<Join, Apply>(any_input(), any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const JoinMember join = *as_any_join(rel);
    if (join.kind == JoinKind::full) return;
    const bool into_left = join.kind == JoinKind::inner || join.kind == JoinKind::semi;
    Vec<ScalarRef> left;
    Vec<ScalarRef> right;
    Vec<ScalarRef> rest;
    for (const ScalarRef conjunct : conjuncts(join.on)) {
      const bool reads_left = conjunct->columns.intersects(rel->left()->columns);
      const bool reads_right = conjunct->columns.intersects(rel->right()->columns);
      if (conjunct->has(Features::is_volatile) || reads_left == reads_right) {
        rest.push_back(conjunct);
      } else if (reads_left) {
        (into_left ? left : rest).push_back(conjunct);
      } else {
        // A test on a one-row subquery stays in the Apply's condition, where the unnesting rules expect it.
        (rel->is<Apply>() && rel->right()->properties().is_one_row() ? rest : right).push_back(conjunct);
      }
    }
    if (left.empty() && right.empty()) return;
    out.add(
        build.join(join.kind, build.all_of(rest), build.filter(left, rel->left()), build.filter(right, rel->right())));
  }
};

const Register<PushJoinCondition> push_join_condition_rule(
    {"PushJoinCondition", "predicate", RuleKind::rewrite,
     "Tests the parts of a join's condition that read one input on that input.", Need::essential});

}  // namespace
}  // namespace optimizer
