// People mention an outer column just to make a volatile subquery run again for each row. Rewrites may simplify that
// mention away, so a test that is always true keeps it alive.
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

// The stock planner notes a LATERAL subquery's references before it folds anything.
Rel Scope::keep_lateral(Rel subquery, Query* query) {
  ColumnSet outer;
  for (const Var* var : each<Var>(pull_vars_of_level(as_node(query), 1))) outer |= variable(var)->columns;
  return depending_on(build_, outer, subquery);
}

// Those of any other it notes after folding, so they are the ones that translation has left.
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
