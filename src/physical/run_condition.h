// Run conditions: bounds on a window function's result at which the executor stops reading the window's input.
#pragma once

#include "stats/estimator.h"

namespace optimizer {

// The fraction of the rows of `rel` that are computed before `predicate` ends it. It is 1 unless `rel` is a window of
// one partition, and the predicate bounds one of its ranks from above by a constant.
double fraction_before_run_condition(Estimator& estimator, Rel rel, ScalarRef predicate);

}  // namespace optimizer
