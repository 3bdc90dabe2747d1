// The members of Scope (scope.h) that keep a volatile subquery correlated.
//
// Users mention an outer column just to make a volatile subquery run again for each row. Rewrites could simplify that
// mention away, so the subquery gets a filter on the column that is always true: `x IS NULL OR x IS NOT NULL`.
#include "pg/translate/scope.h"

namespace pg {
namespace {

Rel depending_on(ir::Builder& build, const ColumnSet& outer, Rel rel) {
  Vec<ScalarRef> tests;
  for (const ColumnId column : outer)
    tests.push_back(build.any_of({build.is_null(build.column(column)), build.is_not_null(build.column(column))}));
  return build.filter(tests, rel);
}

}  // namespace

// Keeps a LATERAL subquery dependent on every column that it mentions from the same FROM. The stock planner collects
// these references before constant folding, so they are taken from the Query.
Rel Scope::keep_lateral(Rel subquery, Query* query) {
  ColumnSet outer;
  for (const Var* var : each<Var>(pull_vars_of_level(as_node(query), 1))) outer |= variable(var)->columns;
  return depending_on(build_, outer, subquery);
}

// Keeps a block with volatile functions dependent on its outer columns. For a subquery that is not LATERAL, the stock
// planner collects these references after constant folding, so they are taken from the translated tree.
Rel Scope::keep_correlation(Rel rel) {
  ColumnSet outer = rel->outer;
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    const CteState* recursion = scope->defines_recursion_;
    if (recursion != nullptr && recursion->round) outer = outer - ColumnSet{*recursion->round};
  }
  if (outer.empty() || !contain_volatile_functions(as_node(query_))) return rel;
  return depending_on(build_, outer, rel);
}

}  // namespace pg
