// Properties of a single aggregate call, and the calls that can be derived from one.
#pragma once

#include "ir/builder.h"

namespace optimizer {

using AggregateName = AggregateProperties::Name;

// An aggregate call in parts: `name(argument) FILTER (WHERE filter)`.
struct Measure {
  AggregateName name;  // `other` unless the result for a group follows from the results for parts of the group.
  ScalarRef argument;  // Null for `count(*)` and for `other`.
  ScalarRef filter;    // TRUE if the call has no FILTER.
};

// Unlike can_roll_up(), this also names the sums and averages of Prover::decomposable_name(), such as those of float8.
Measure as_measure(Builder& build, ScalarRef call);

// Whether RollUp computes exactly the same result: true for counts, for sums and averages of integers and `numeric`,
// and for MIN and MAX, unless the call is volatile or has DISTINCT or ORDER BY.
bool can_roll_up(ScalarRef call);

// Whether the call is MIN or MAX.
bool is_extreme(ScalarRef call);

// Whether the call is GROUPING(), which tells which keys are in the grouping set and does not read their values.
bool is_grouping_call(ScalarRef call);

// Whether repeating an input row leaves the result unchanged.
bool ignores_duplicates(ScalarRef call);

// Whether input rows in which all of `columns` are null leave the result unchanged.
bool ignores_null_rows(ScalarRef call, const ColumnSet& columns);

// Whether the expression contains an aggregate call, as those above a block's grouping may.
bool has_aggregate(ScalarRef scalar);

// The call with the predicate added to its FILTER.
ScalarRef restricted(Builder& build, ScalarRef call, ScalarRef predicate);

// The call's result for a group of one row, as a scalar expression. Requires can_roll_up().
ScalarRef over_one_row(Builder& build, ScalarRef call);

// The column of `aggregate` that holds the call's result. Adds the call unless the aggregate already has it.
ScalarRef result_of(Builder& build, Aggregate& aggregate, ScalarRef call);

}  // namespace optimizer
