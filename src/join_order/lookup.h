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

}  // namespace optimizer
