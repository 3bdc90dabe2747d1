// Guards. A guard is a part of the query, such as a CASE or a filter, that keeps an expression from being evaluated
// where it would fail. These functions keep rewrites from moving an expression out from under its guard.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Puts a Barrier below each fallible expression that `columns` are computed from, so that a rule can safely add a
// predicate on them. A predicate on a computed column takes the column's expression along when it is pushed down:
//
//   SELECT DISTINCT value::int AS n FROM readings WHERE is_number(value)
//
// would fail if a rule added `n < 5`, and the cast then ran before `is_number`.
Rel guard_outputs(Builder& build, Rel rel, ColumnSet columns);
// Whether `guard_outputs` would add a barrier.
bool needs_guard(Builder& build, Rel rel, const ColumnSet& columns);

// Whether a rule may add a filter on these columns that the query does not have. The filter must not cause an error,
// nor change how often a volatile function is called.
bool may_add_filter(Builder& build, Rel rel, const ColumnSet& columns);

// Whether the predicate may fail on some rows of a relation with these columns and not on others. `id = outer.x + 1`
// cannot: it fails for all of them or for none.
bool may_fail_by_row(ScalarRef predicate, const ColumnSet& columns);
// Likewise, whether it may show the values of these columns to a function that is not leakproof.
bool may_leak_row(ScalarRef predicate, const ColumnSet& columns);

// How many leading arguments are always evaluated.
std::size_t eager_args(ScalarRef scalar);

// Whether the scalar contains a call that may fail but reads no column, such as `100 / $1`. Such a call is not marked
// `fallible`, as it fails for all rows or for none, but a CASE can still guard it.
bool has_fallible_constant(ScalarRef scalar);

// Whether `arg` contains a fallible constant, and `scalar` evaluates it only conditionally, as CASE does a branch.
bool is_guarded_branch(ScalarRef scalar, ScalarRef arg);

// Whether the operator contains an InitPlan that may fail, and that a serial plan might never run: one under a CASE or
// a FILTER, or in an output expression, which is evaluated only if there is a row. Such an operator must not go below a
// Gather, which runs all the InitPlans below it before it starts. `is_guarded` says that the whole operator is itself
// evaluated only conditionally.
bool has_guarded_initplan(const Operator& op, bool is_guarded);

}  // namespace optimizer
