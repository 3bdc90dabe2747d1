//   x IN (VALUES (1), (2))  =>  x = 1 OR x = 2
// For a column x and a few constants, which can then prune partitions as well as search an index. A longer list is left
// to the hashed IN or the semi join.
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

ScalarRef values_as_disjunction(RuleContext& context, ScalarRef test) {
  if (!test->is(ScalarKind::subquery) || test->subquery_kind != SubqueryKind::any) return test;
  const auto* values = test->subquery->input()->try_as<Values>();
  const ScalarRef comparison = test->args[0];
  if (values == nullptr || values->columns.size() != 1 || !comparison->is(ScalarKind::comparison) ||
      !comparison->args[0]->is(ScalarKind::column) || comparison->has(Features::is_volatile) ||
      double(values->rows.size()) > context.promise().longest_values_list)
    return test;
  Vec<ScalarRef> comparisons;
  for (const Vec<ScalarRef>& row : values->rows) {
    if (!row[0]->is_literal()) return test;
    comparisons.push_back(substitute(context.build, comparison, {{values->columns[0], row[0]}}));
  }
  return context.build.any_of(comparisons);
}

struct ValuesToDisjunction final : Rule {
  Pattern pattern() const override { return match<Filter>(); }
  bool check(Rel rel, RuleContext&) const override { return rel->op->features.has(Features::has_subplan); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Vec<ScalarRef> tests = to_vec(conjuncts(rel->as<Filter>().predicate));
    for (ScalarRef& test : tests) test = values_as_disjunction(context, test);
    out.add(context.build.filter(tests, rel->input()));
  }
};

const Register<ValuesToDisjunction> values_to_disjunction_rule(
    {"ValuesToDisjunction", "subquery", RuleKind::rewrite,
     "Turns IN over a short list of VALUES into comparisons with its constants."});

}  // namespace
}  // namespace optimizer
