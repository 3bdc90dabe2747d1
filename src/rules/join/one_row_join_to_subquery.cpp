//   InnerJoin[p](L, R)  =>  Filter[p](Project[x := (SELECT x FROM R)](L))    where R is exactly one row of one column
// Why: a subquery's value is a parameter, which reaches index scans and parallel workers. A join cannot run below a
// Gather if R has one of its own, or reads a CTE.
#include "ir/guards.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// The join as a filter on `many`, with `one` as a scalar subquery. Null unless `one` is an uncorrelated single value. A
// join of two single rows is left alone, so that other rules can merge its inputs.
Rel as_subquery(Builder& build, ScalarRef on, Rel many, Rel one) {
  if (one->columns.size() != 1 || !one->outer.empty() || one->has(Features::has_effects)) return nullptr;
  if (!one->properties().is_one_row() || many->properties().max_rows <= 1) return nullptr;
  if (!may_add_filter(build, many, on->columns)) return nullptr;
  const ColumnId column = one->columns.first();
  const Copy copy = copy_tree(build, one);
  const Rel output = build.node(Output{{copy.of(column)}}, {copy.rel});
  return build.filter(
      on, build.project({{column, build.subquery(SubqueryKind::value, &build.type(column), output)}}, many));
}

struct OneRowJoinToSubquery final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override { return rel->as<Join>().kind == JoinKind::inner; }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    for (const std::size_t side : {1, 0}) {
      if (const Rel result = as_subquery(context.build, rel->as<Join>().on, rel->inputs[1 - side], rel->inputs[side]))
        return out.add(result);
    }
  }
};

const Register<OneRowJoinToSubquery> one_row_join_to_subquery_rule(
    {"OneRowJoinToSubquery", "join", RuleKind::rewrite,
     "Turns a join with a single value into a subquery that runs once."});

}  // namespace
}  // namespace optimizer
