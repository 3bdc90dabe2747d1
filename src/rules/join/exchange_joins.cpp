//   Join[q](Join[p](A, B), C)  =>  Join[p](Join[q](A, C), B)
// One of the two is a semi, anti or outer join, and q does not read B. join_graph/conflicts.h has the further
// conditions for full joins. Why: a selective semi join runs before the others, and a left join, which drops nothing,
// after them.
#include "join_graph/conflicts.h"
#include "rule_api/registry.h"
#include "rules/join/reordering.h"

namespace optimizer {
namespace {

struct ExchangeJoins final : Rule {
  Pattern pattern() const override { return match<Join>(match<Join>(any_input(), any_input()), any_input()); }

  bool check(Rel rel, RuleContext& context) const override {
    const Rel lower = rel->left();
    const JoinMember first = *as_any_join(lower);
    const JoinMember second = *as_any_join(rel);
    return (first.kind != JoinKind::inner || second.kind != JoinKind::inner) && is_reordered_by_rules(rel, context) &&
           !second.on->columns.intersects(lower->right()->columns) &&
           may_exchange(first, second, lower->left()->columns);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel lower = rel->left();
    out.add(build.with_inputs(lower, {build.with_inputs(rel, {lower->left(), rel->right()}), lower->right()}));
  }
};

const Register<ExchangeJoins> exchange_joins_rule(
    {"ExchangeJoins", "join", RuleKind::exploration,
     "Moves a semi, anti or outer join past another join of the same input.", Need::essential, 1});

}  // namespace
}  // namespace optimizer
