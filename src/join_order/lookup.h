// Rewrites a join's input into a look-up: a relation that finds the matches of one outer row through an index.
#pragma once

#include "ir/builder.h"
#include "stats/estimator.h"

namespace optimizer {

struct Lookup {
  Rel rel = nullptr;             // The look-up, which reads the outer row's columns. Null if no index could serve it.
  ScalarRef residual = nullptr;  // The conjuncts that the join must still test.
};

// Pushes the join's condition down to the scans, through filters, projections, grouping keys, joins and UNION ALL.
Lookup make_lookup(Builder& build, Rel input, ScalarRef on);

// Whether that many look-ups in `input` might cost less than computing all of it. A filtered table counts with the rows
// that it reads, not with those that it returns.
bool may_repay_lookups(Estimator& estimator, Rel input, double lookups);

// The scan filtered by the predicate, where an index is searched for the values of subqueries that read outer columns
// only. Those are computed first, once for each run of the scan. Null if the predicate has no such subquery.
Rel search_by_subqueries(Builder& build, Rel scan, ScalarRef predicate);

// The distinct values of those expressions of a semi join's right side that its condition equates with the left side.
// An inner join with them, on the new condition, gives the semi join's rows.
struct DistinctJoinKeys {
  Rel rel = nullptr;  // Null if the condition does anything else with the right side.
  ScalarRef on = nullptr;
};
DistinctJoinKeys distinct_join_keys(Builder& build, Rel right, ScalarRef on);

}  // namespace optimizer
