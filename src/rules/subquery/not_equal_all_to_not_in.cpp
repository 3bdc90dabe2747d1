//   x <> ALL (S)  =>  NOT (x = ANY (S)),    and likewise for rows
// `<>` must be the negator of the equality of x's own family, under the one collation of both sides.
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

ScalarRef as_equality(Builder& build, ScalarRef test) {
  if (!test->is(ScalarKind::comparison) || !test->function->is_inequality ||
      test->args[0]->type->collation != test->args[1]->type->collation)
    return nullptr;
  return build.catalog().compare(build, Comparison::equal, test->args[0], test->args[1]);
}

ScalarRef all_as_not_in(Builder& build, ScalarRef scalar) {
  if (!scalar->has(Features::has_subplan)) return scalar;
  if (!scalar->is(ScalarKind::subquery) || scalar->subquery_kind != SubqueryKind::all)
    return map_args(build, scalar, [&](ScalarRef arg) { return all_as_not_in(build, arg); });
  Vec<ScalarRef> equalities = to_vec(disjuncts(scalar->args[0]));
  for (ScalarRef& test : equalities) test = as_equality(build, test);
  if (contains(equalities, nullptr)) return scalar;
  return build.negate(build.subquery(SubqueryKind::any, scalar->type, scalar->subquery, build.all_of(equalities)));
}

struct NotEqualAllToNotIn final : Rule {
  Pattern pattern() const override { return match<Filter, Project, Aggregate, Join>(); }

  bool check(Rel rel, RuleContext&) const override { return rel->op->features.has(Features::has_subplan); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(map_scalars(build, rel, [&](ScalarRef s) { return all_as_not_in(build, s); }));
  }
};

const Register<NotEqualAllToNotIn> not_equal_all_to_not_in_rule({"NotEqualAllToNotIn", "subquery", RuleKind::rewrite,
                                                                 "Spells `<> ALL` as NOT IN, which can be hashed."});

}  // namespace
}  // namespace optimizer
