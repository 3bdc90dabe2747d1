//   Filter[x NOT IN S(y)](R)  =>  AntiJoin[x = y](Filter[NOT EXISTS (S WHERE y IS NULL)
//                                                        AND (x IS NOT NULL OR NOT EXISTS S)](R), S)
// One null in S rejects every row, and a null x passes only an empty S. With several columns, those two tests look only
// for the rows of S that the other columns do not tell apart from x. S is read three times, so it must be uncorrelated
// and give the same rows each time. Why: a hashed subplan cannot spill, and one that does not fit in memory compares
// every row of R with every row of S.
#include "cost/formulas.h"
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

ScalarRef has_no_row(Builder& build, Span<ScalarRef> where, Rel source) {
  const Rel rows = copy_tree(build, build.filter(where, source)).rel;
  return build.negate(build.subquery(SubqueryKind::exists, build.boolean(true)->type, build.node(Output{}, {rows})));
}

bool is_strict_equality(ScalarRef test) {
  return test->is(ScalarKind::comparison) && test->function->hashable && test->function->never_null;
}

// The two predicates that together ensure that `test` is not null for any row of `source`.
Vec<ScalarRef> null_checks(Builder& build, ScalarRef test, Rel source) {
  Vec<ScalarRef> outer_values;
  Vec<ScalarRef> inner_nulls;
  for (const ScalarRef equality : conjuncts(test)) {
    outer_values.push_back(build.is_not_null(equality->args[0]));
    inner_nulls.push_back(build.is_null(equality->args[1]));
  }
  const ScalarRef is_unknown = inner_nulls.size() == 1 ? build.boolean(true) : build.is_null(test);
  return {has_no_row(build, {build.any_of(inner_nulls), is_unknown}, source),
          build.any_of({build.all_of(outer_values), has_no_row(build, {is_unknown}, source)})};
}

struct NotInToAntiJoin final : Rule {
  Pattern pattern() const override { return match<Filter, Join>(); }

  bool check(Rel rel, RuleContext&) const override {
    // An inner join's condition counts as a filter. Comparing the ids picks one of the join's two commuted forms.
    const bool is_filter =
        rel->is<Filter>() || (rel->as<Join>().kind == JoinKind::inner && rel->left()->id < rel->right()->id);
    return is_filter && rel->op->features.has(Features::has_subplan) &&
           !rel->op->features.has(Features::is_volatile | Features::unrepeatable);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef predicate = rel->op->scalars[0];
    for (const ScalarRef conjunct : conjuncts(predicate)) {
      const ScalarRef in = conjunct->is(ScalarKind::not_of) ? conjunct->args[0] : conjunct;
      if (in == conjunct || !in->is(ScalarKind::subquery) || in->subquery_kind != SubqueryKind::any ||
          !in->subquery->outer.empty())
        continue;
      if (in->args[0]->is_literal() || !std::ranges::all_of(conjuncts(in->args[0]), is_strict_equality)) continue;
      const Stats& stats = context.estimator.stats(in->subquery);
      const Size plausible{context.promise().hashed_in_margin * stats.rows * stats.row_uncertainty, stats.width};
      if (!context.is_wanted(!Formulas(context.settings.costs).hash_table_fits(plausible))) continue;

      const ScalarRef copy = copy_subquery(build, in);
      const ScalarRef test = copy->args[0];
      const Rel source = guard_outputs(build, copy->subquery->input(), test->columns);
      Vec<ScalarRef> rest = split_conjuncts(predicate, [&](ScalarRef c) { return c != conjunct; }).chosen;
      append(rest, null_checks(build, test, source));
      const Rel input = rel->is<Filter>() ? rel->input()
                                          : build.join(JoinKind::inner, build.boolean(true), rel->left(), rel->right());
      return out.add_unnormalized(build.join(JoinKind::anti, test, build.filter(rest, input), source));
    }
  }
};

const Register<NotInToAntiJoin> not_in_to_anti_join_rule(
    {"NotInToAntiJoin", "subquery", RuleKind::exploration,
     "Runs NOT IN over nullable columns as an anti join, with its null cases tested separately."});

}  // namespace
}  // namespace optimizer
