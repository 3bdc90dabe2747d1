//   Join[(a = 1 AND b = 2) OR (a = 3 AND b = 4)](A, B)  =>  Join[the same](Filter[a = 1 OR a = 3](A), ...)
// The derived filter follows from the condition, so it removes only rows that could not match. One pass from the root,
// as nothing in the result shows that the rule has already fired.
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

Rel derive(Builder& build, Rel rel) {
  rel = map_inputs(build, rel, [&](Rel input) { return derive(build, input); });
  const auto* join = rel->try_as<Join>();
  if (join == nullptr || join->kind == JoinKind::full) return rel;
  Rel inputs[] = {rel->left(), rel->right()};
  for (const ScalarRef conjunct : conjuncts(join->on)) {
    if (!conjunct->is(ScalarKind::or_of)) continue;
    const bool drops_left = join->kind == JoinKind::inner || join->kind == JoinKind::semi;
    for (std::size_t side = drops_left ? 0 : 1; side < 2; ++side) {
      inputs[side] = build.filter(implied_filter(build, conjunct, inputs[side]->columns), inputs[side]);
    }
  }
  return build.with_inputs(rel, inputs);
}

struct DeriveFiltersFromOr final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override { out.add(derive(context.build, rel)); }
};

const Register<DeriveFiltersFromOr> derive_filters_from_or_rule(
    {"DeriveFiltersFromOr", "predicate", RuleKind::rewrite,
     "Filters each input of a join by what an OR across both implies about it."});

}  // namespace
}  // namespace optimizer
