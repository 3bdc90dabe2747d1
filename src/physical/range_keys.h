// What a range join searches by, and the numbers that its price depends on.
#pragma once

#include "ir/ranges.h"
#include "physical/cost_model.h"

namespace optimizer {

struct RangeKeys {
  RangeCondition condition;
  Vec<ScalarRef> residual;  // The conjuncts that neither the search nor the hashing decides.
  double selectivity = 1;   // Of the condition, among the pairs of rows with equal keys.
  double key_weight = 1;    // The cost of comparing two ends, where integers have 1.
  // For the left and the right input, whether an index might find its rows by both inequalities at once.
  std::array<bool, 2> is_indexed{};
};

// Null if `on` has no RangeCondition. Each side of the join is given as the relations that supply its columns.
const RangeKeys* find_range_keys(CostModel& model, ScalarRef on, Span<Rel> left, Span<Rel> right);

// Whether the relation is a look-up of the ranges that hold an outer value, in an index on their low ends. It passes
// over all the ranges that end too early before it finds one, so stopping at the first match saves little.
bool finds_matches_last(Rel lookup);

}  // namespace optimizer
