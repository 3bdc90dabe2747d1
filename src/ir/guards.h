// Keeps rewrites from running an expression where the query keeps it from running.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// A filter or a join condition on a computed column takes that column's expression along as it sinks:
//
//   SELECT DISTINCT value::int AS n FROM readings WHERE is_number(value)
//
// fails once a rule has added `n < 5` to it. This puts a barrier below each fallible expression behind `columns`.
Rel guard_outputs(Builder& build, Rel rel, ColumnSet columns);
bool needs_guard(Builder& build, Rel rel, const ColumnSet& columns);

// Whether a filter on these columns that the query does not have could neither fail nor spare a volatile call a row.
bool may_add_filter(Builder& build, Rel rel, const ColumnSet& columns);

// How many leading arguments are always evaluated.
std::size_t eager_args(ScalarRef scalar);

// Whether it holds a call such as `100 / $1`. That is not `fallible`, as no row makes a difference to it, but a CASE
// can still keep it from failing.
bool has_fallible_constant(ScalarRef scalar);

// Whether the argument holds such a call, and is evaluated only if another argument says so.
bool is_guarded_branch(ScalarRef scalar, ScalarRef arg);

// Whether the operator holds an InitPlan that may fail, and that a serial plan need never run: one behind a CASE or a
// FILTER, or in an output, which waits for a row. A Gather runs every InitPlan below it before it starts.
// `is_guarded` says that the whole operator stands in such a place.
bool has_guarded_initplan(const Operator& op, bool is_guarded);

}  // namespace optimizer
