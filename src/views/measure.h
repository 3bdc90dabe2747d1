// An aggregate call, taken apart.
#pragma once

#include "views/algebra.h"

namespace optimizer::views {

struct Measure {
  AggregateName name;  // `other` unless its value for a group follows from its values for parts of the group.
  ScalarRef argument;  // Null for `count(*)`, and for `other`.
  ScalarRef filter;
};

Measure as_measure(Builder& build, Algebra& algebra, ScalarRef call);

// Whether a repeated row leaves the result as it is.
bool ignores_duplicates(ScalarRef call);

// GROUPING() reads which keys are in the set, and not their values.
bool names_keys(ScalarRef call);

}  // namespace optimizer::views
