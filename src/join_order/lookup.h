// Turns a join's input into one that looks up the matches of a single outer row.
#pragma once

#include "ir/builder.h"

namespace optimizer {

struct Lookup {
  Rel rel = nullptr;             // Reads the other input's columns. Null if no index could use the condition.
  ScalarRef residual = nullptr;  // What the join must still test.
};

// Pushes the join's condition down to the scans, through filters, projections, grouping keys, joins and UNION ALL.
Lookup make_lookup(Builder& build, Rel input, ScalarRef on);

// The distinct values of those columns of a semi join's right side that its condition equates with the left side. An
// inner join with them gives the semi join's rows. Null if the condition does anything else with the right side.
Rel distinct_join_keys(Builder& build, Rel right, ScalarRef on);

}  // namespace optimizer
