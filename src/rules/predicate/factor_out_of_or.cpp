//   Filter[(p AND q) OR (p AND r)](R)  =>  Filter[p AND (q OR r)](R),    and likewise in a join's condition
// That holds in three-valued logic too. Nothing may be fallible, as the order of the tests changes. The server factors
// the ORs that the query spells out, but merging views can reveal further common factors. Why: p may be a join's key.
#include <algorithm>

#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

ScalarRef factor(Builder& build, ScalarRef predicate) {
  if (!predicate->is(ScalarKind::or_of) || predicate->has(Features::fallible | Features::is_volatile)) return predicate;
  Vec<ScalarRef> common =
      split_conjuncts(predicate->args[0], [&](ScalarRef conjunct) {
        return std::ranges::all_of(predicate->args, [&](ScalarRef arm) { return contains(conjuncts(arm), conjunct); });
      }).chosen;
  if (common.empty()) return predicate;
  Vec<ScalarRef> arms = to_vec(predicate->args);
  for (ScalarRef& arm : arms)
    arm = build.all_of(split_conjuncts(arm, [&](ScalarRef c) { return contains(common, c); }).rest);
  common.push_back(build.any_of(arms));
  return build.all_of(common);
}

struct FactorOutOfOr final : Rule {
  Pattern pattern() const override { return match<Filter, Join>(); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef predicate = rel->op->scalars[0];
    Vec<ScalarRef> all = to_vec(conjuncts(predicate));
    for (ScalarRef& conjunct : all) conjunct = factor(build, conjunct);
    if (Span<ScalarRef>(all) != conjuncts(predicate))
      out.add(map_scalars(build, rel, [&](ScalarRef) { return build.all_of(all); }));
  }
};

const Register<FactorOutOfOr> factor_out_of_or_rule({"FactorOutOfOr", "predicate", RuleKind::rewrite,
                                                     "Takes what all the arms of an OR have in common out of it."});

}  // namespace
}  // namespace optimizer
