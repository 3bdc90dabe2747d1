// Estimates joins of points with ranges, and of ranges with ranges.
//
// Taken one by one, the two inequalities of such a join pass a ninth of all pairs. But ranges that are joined to are
// mostly like the blocks of an address space or the versions of a price: they cover their domain about once, or once
// for each value of the join's equality keys. So a point is assumed to lie in one of them.
#pragma once

#include "ir/ranges.h"
#include "stats/estimator.h"

namespace optimizer {

// The fraction of the pairs of rows with equal keys that satisfy `range`, which is a part of the condition `on`.
// `inputs` are the relations whose columns it reads.
double range_selectivity(Estimator& estimator, const RangeCondition& range, ScalarRef on, Span<Rel> inputs);

// The factor that turns the product of the selectivities of the range's conjuncts into `range_selectivity`.
double range_correction(Estimator& estimator, const RangeCondition& range, ScalarRef on, Span<Rel> inputs);

}  // namespace optimizer
