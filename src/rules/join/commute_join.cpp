//   Join[p](A, B)  =>  Join[p](B, A)
// For inner and full joins. Left, semi and anti joins do not commute, but ImplementHashJoin can hash either input.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct CommuteJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->as<Join>().kind == JoinKind::inner || rel->as<Join>().kind == JoinKind::full;
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(build.with_inputs(rel, {rel->right(), rel->left()}));
  }
};

const Register<CommuteJoin> commute_join_rule({"CommuteJoin", "join", RuleKind::exploration,
                                               "Swaps the inputs of an inner or full join.", Need::essential, 2});

}  // namespace
}  // namespace optimizer
