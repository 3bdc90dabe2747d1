//   x > ALL (S)  =>  x > ALL (S ORDER BY y DESC NULLS FIRST LIMIT 1)
//   x > ANY (S)  =>  x > ANY (S ORDER BY y ASC NULLS LAST LIMIT 1)
// Only in a filter, through ANDs and ORs, where null and false are the same: a null y keeps ALL from being true, and
// cannot make ANY true. Why: otherwise each row is compared with every row of S.
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// The ANY or ALL with its subquery limited to the deciding row, or unchanged if it does not qualify.
ScalarRef narrowed(RuleContext& context, ScalarRef quantifier) {
  Builder& build = context.build;
  const bool all = quantifier->subquery_kind == SubqueryKind::all;
  const Rel output = quantifier->subquery;
  if ((!all && quantifier->subquery_kind != SubqueryKind::any) || !output->outer.empty() ||
      output->properties().max_rows <= 1 || output->has(Features::is_volatile | Features::fallible))
    return quantifier;
  const auto test = restriction_on(quantifier->args[0], output->columns);
  if (!test || test->comparison == Comparison::other || test->comparison == Comparison::equal) return quantifier;
  const bool descending = all == (test->comparison < Comparison::equal);
  const SortKey order{.column = test->column, .descending = descending, .nulls_first = all};
  const Rel first = build.with_inputs(output, {build.node(Limit{{order}, build.bigint(1), nullptr}, output->inputs)});
  return build.subquery(quantifier->subquery_kind, quantifier->type, context.normalizer.normalize(first),
                        quantifier->args[0]);
}

ScalarRef convert(RuleContext& context, ScalarRef predicate) {
  if (predicate->is(ScalarKind::subquery)) return narrowed(context, predicate);
  if (!predicate->is(ScalarKind::and_of) && !predicate->is(ScalarKind::or_of)) return predicate;
  return map_args(context.build, predicate, [&](ScalarRef arg) { return convert(context, arg); });
}

struct QuantifierToDecidingRow final : Rule {
  Pattern pattern() const override { return match<Filter, Join>(); }

  bool check(Rel rel, RuleContext&) const override { return rel->op->features.has(Features::has_subplan); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const Rel result = map_scalars(context.build, rel, [&](ScalarRef s) { return convert(context, s); });
    if (result != rel) out.add(result);
  }
};

const Register<QuantifierToDecidingRow> quantifier_to_deciding_row_rule(
    {"QuantifierToDecidingRow", "subquery", RuleKind::exploration,
     "Compares with only the one row that decides an uncorrelated ANY or ALL."});

}  // namespace
}  // namespace optimizer
