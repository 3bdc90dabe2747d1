//   Filter[x NOT IN S(y)](R)  =>  AntiJoin[x = y](Filter[NOT EXISTS (S WHERE y IS NULL)
//                                                        AND (x IS NOT NULL OR NOT EXISTS S)](R), S)
// One null in S rejects every row, and a null x passes only an empty S. S is read three times, so it must be
// uncorrelated and give the same rows each time. Why: a hashed subplan cannot spill, and one that does not fit in
// memory compares every row of R with every row of S.
#include "cost/formulas.h"
#include "ir/facts.h"
#include "ir/rewrite.h"
#include "rule/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

ScalarRef is_empty(Builder& build, Rel source) {
  return build.negate(build.subquery(SubqueryKind::exists, build.boolean(true)->type,
                                     build.node(Output{}, {copy_tree(build, source).rel})));
}

struct NotInToAntiJoin final : Rule {
  Pattern pattern() const override { return match<Filter>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->op->traits.has(Traits::has_subplan) && !rel->op->traits.has(Traits::is_volatile | Traits::unrepeatable);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef predicate = rel->as<Filter>().predicate;
    for (const ScalarRef conjunct : conjuncts(predicate)) {
      const ScalarRef in = conjunct->is(ScalarKind::not_of) ? conjunct->args[0] : conjunct;
      if (in == conjunct || !in->is(ScalarKind::subquery) || in->subquery_kind != SubqueryKind::any ||
          !in->subquery->outer.empty())
        continue;
      const ScalarRef test = in->args[0];
      if (!test->is(ScalarKind::comparison) || !test->function->hashable || !test->function->never_null) continue;
      const Stats& stats = context.estimator.stats(in->subquery);
      if (Formulas(context.settings.costs).hash_table_fits({2 * stats.rows, stats.width})) continue;

      const Rel source = in->subquery->input();
      Vec<ScalarRef> rest = split_conjuncts(predicate, [&](ScalarRef c) { return c != conjunct; }).chosen;
      rest.push_back(is_empty(build, build.filter(build.is_null(test->args[1]), source)));
      rest.push_back(build.any_of({build.is_not_null(test->args[0]), is_empty(build, source)}));
      return out.add_draft(build.join(JoinKind::anti, test, build.filter(rest, rel->input()), source));
    }
  }
};

const Register<NotInToAntiJoin> entry(
    {"NotInToAntiJoin", "subquery", RuleKind::exploration,
     "Runs NOT IN over nullable columns as an anti join, with its null cases tested apart."});

}  // namespace
}  // namespace optimizer
