//   Filter[EXISTS S](R)    =>  SemiApply(R, S)           Filter[NOT EXISTS S](R)  =>  AntiApply(R, S)
//   Filter[x IN S(y)](R)   =>  SemiApply[x = y](R, S)    Filter[x NOT IN S(y)](R) =>  AntiApply[x = y](R, S)
// NOT IN and ALL qualify only if their test cannot be null: one null `y` makes NOT IN reject every row, where an anti
// join would keep them. A volatile subquery is left alone, but for an uncorrelated IN, which runs once either way.
// So is one that gives the same answer for every row.
// So too is a correlated one whose `y` is fallible: as a join it would compute `y` for rows that no outer row asks for.
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// Whether the subquery is an IN whose rows are the same for all rows of `input`, and whose test is not volatile.
bool runs_once(ScalarRef subquery, Rel input) {
  return subquery->subquery_kind == SubqueryKind::any && subquery->subquery->outer.empty() && input->outer.empty() &&
         !subquery->args[0]->has(Features::is_volatile);
}

// The semi or anti Apply for one conjunct, over `input` filtered by `others`. Null if the conjunct does not qualify.
Rel to_apply(Builder& build, ScalarRef conjunct, Span<ScalarRef> others, Rel input) {
  const bool negated = conjunct->is(ScalarKind::not_of);
  ScalarRef subquery = negated ? conjunct->args[0] : conjunct;
  if (!subquery->is(ScalarKind::subquery)) return nullptr;
  if (subquery->has(Features::is_volatile) && (negated || !runs_once(subquery, input))) return nullptr;
  if (!subquery->columns.intersects(input->columns)) return nullptr;
  const SubqueryKind kind = subquery->subquery_kind;
  if (kind != SubqueryKind::exists && kind != SubqueryKind::any && kind != SubqueryKind::all) return nullptr;

  const bool output_may_fail =
      subquery->subquery->input()->is<Project>() && subquery->subquery->input()->op->features.has(Features::fallible);
  if (output_may_fail && subquery->subquery->outer.intersects(input->columns)) return nullptr;

  subquery = copy_subquery(build, subquery);
  const Rel left = build.filter(others, input);
  const Rel right = subquery->subquery->input();
  ScalarRef on = kind == SubqueryKind::exists ? build.boolean(true) : subquery->args[0];
  // `ALL (test)` is `NOT ANY (NOT test)`.
  const bool anti = negated != (kind == SubqueryKind::all);
  if (kind == SubqueryKind::all) on = build.negate(on);
  if (anti && kind != SubqueryKind::exists &&
      !is_never_null(on, left->properties().not_null | right->properties().not_null))
    return nullptr;
  return build.join(anti ? JoinKind::anti : JoinKind::semi, on, left, right);
}

struct ExistsToApply final : Rule {
  Pattern pattern() const override { return match<Filter>(any_input()); }
  bool check(Rel rel, RuleContext&) const override { return rel->op->features.has(Features::has_subplan); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef predicate = rel->as<Filter>().predicate;
    const Span<ScalarRef> all = conjuncts(predicate);
    // The last subquery is converted first and ends up on top, so that the subqueries run in their written order.
    for (auto conjunct = all.rbegin(); conjunct != all.rend(); ++conjunct) {
      if (!(*conjunct)->has(Features::has_subplan)) continue;
      const Split split = split_conjuncts(predicate, [&](ScalarRef c) { return c != *conjunct; });
      const Split others =
          split_conjuncts(build.all_of(split.chosen), [](ScalarRef c) { return !c->has(Features::is_volatile); });
      if (const Rel apply = to_apply(build, *conjunct, others.chosen, rel->input()))
        return out.add(build.filter(others.rest, apply));
    }
  }
};

const Register<ExistsToApply> exists_to_apply_rule(
    {"ExistsToApply", "subquery", RuleKind::rewrite,
     "Turns EXISTS, IN and their negations in a filter into semi and anti joins.", Need::essential});

}  // namespace
}  // namespace optimizer
