//   SemiJoin[p](L, R)  =>  InnerJoin[p](L, R)
// Valid when p equates a whole key of R with values from L, under the family and collation that make it a key. A
// volatile p is left alone. Why: an inner join can be reordered freely and driven from either side.
#include "ir/properties.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SemiToInnerJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    const Join& join = rel->as<Join>();
    return join.kind == JoinKind::semi && !join.on->has(Features::is_volatile) &&
           matches_at_most_once(rel->right(), join.on);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(build.join(JoinKind::inner, rel->as<Join>().on, rel->left(), rel->right()));
  }
};

const Register<SemiToInnerJoin> semi_to_inner_join_rule(
    {"SemiToInnerJoin", "join", RuleKind::rewrite, "Turns a semi join that can match only once into an inner join."});

}  // namespace
}  // namespace optimizer
