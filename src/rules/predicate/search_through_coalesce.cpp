//   Scan[coalesce(x, d) > v]  =>  Scan[x > v OR (x IS NULL AND d > v)]
// For a strict comparison that cannot fail. An index on x can serve both arms. d is now evaluated whatever x is, so it
// must not fail. The original stays, as an index may be on the COALESCE itself, or have it in its predicate.
#include "ir/guards.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// The comparison as an OR, or the comparison itself if it has no COALESCE of an indexed column.
ScalarRef as_cases(Builder& build, const Scan& scan, ScalarRef test) {
  if (!test->is(ScalarKind::comparison) || !test->function->strict || test->has(Features::is_volatile) ||
      test->function->features.has(Features::fallible))
    return test;
  for (std::size_t side = 0; side < 2; ++side) {
    const ScalarRef operand = test->args[side];
    if (!operand->is(ScalarKind::call) || operand->args.size() != 2 || operand->function->eager_args != 1) continue;
    const ScalarRef column = operand->args[0];
    const ScalarRef fallback = operand->args[1];
    if (!column->is(ScalarKind::column) || !scan.may_search_by(column) || !fallback->columns.empty() ||
        fallback->has(Features::fallible | Features::has_subquery) || has_fallible_constant(fallback) ||
        test->args[1 - side]->columns.intersects(columns_of(scan.attributes)) ||
        operand != build.builtin(Builtin::coalesce, operand->args))
      continue;
    return build.any_of({replace(build, test, operand, column),
                         build.all_of({build.is_null(column), replace(build, test, operand, fallback)})});
  }
  return test;
}

struct SearchThroughCoalesce final : Rule {
  Pattern pattern() const override { return match<Scan>(); }
  bool check(Rel rel, RuleContext&) const override { return !rel->has(Features::is_volatile); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    Vec<ScalarRef> tests = to_vec(conjuncts(scan.filter));
    for (ScalarRef& test : tests) test = as_cases(build, scan, test);
    if (Span<ScalarRef>(tests) != conjuncts(scan.filter))
      out.add(with_filter_replaced(build, scan, build.all_of(tests)));
  }
};

const Register<SearchThroughCoalesce> search_through_coalesce_rule(
    {"SearchThroughCoalesce", "predicate", RuleKind::exploration,
     "Lets an index on a column serve a comparison of its COALESCE."});

}  // namespace
}  // namespace optimizer
