//   Apply[p](L, Filter[q(L)](R))  =>  Join[p AND q](L, R)
// Nothing is lost: JoinToIndexLoop brings the correlated form back where an index makes it cheaper.
#include "rule_api/registry.h"
#include "rules/subquery/correlation.h"

namespace optimizer {
namespace {

struct ApplyToJoin final : Rule {
  Pattern pattern() const override { return match<Apply>(any_input(), any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto hoisted = hoist_correlation(build, rel->right(), rel->left()->columns);
    if (!hoisted) return;
    const Apply& apply = rel->as<Apply>();

    out.add(
        build.join(apply.kind, build.all_of({build.all_of(hoisted->predicates), apply.on}), rel->left(), hoisted->rel));
  }
};

const Register<ApplyToJoin> apply_to_join_rule(
    {"ApplyToJoin", "subquery", RuleKind::rewrite,
     "Turns a subquery that is correlated only through filters into a plain join.", Need::essential});

}  // namespace
}  // namespace optimizer
