#include "stats/range_estimate.h"

#include <algorithm>

#include "ir/predicate.h"

namespace optimizer {
namespace {

// The number of ranges that cover the domain once, for one value of the equality keys. A filter on other columns leaves
// gaps, and so does not count.
double ranges_per_domain(Estimator& estimator, ScalarRef start, ScalarRef on, Span<Rel> inputs) {
  const auto input = std::ranges::find_if(inputs, [&](Rel rel) { return start->columns.intersects(rel->columns); });
  if (input == inputs.end()) return 1;
  const Rel rel = *input;
  ColumnSet keys;
  for (const ScalarRef conjunct : conjuncts(on)) {
    if (const auto key = hash_key(conjunct, rel->columns, on->columns - rel->columns))
      keys |= key->left->columns & rel->columns;
  }
  const double starts = estimator.expression(rel, start).domain;
  return keys.empty() ? starts : std::min(starts, estimator.rows(rel) / estimator.groups(rel, keys));
}

double independent_selectivity(Estimator& estimator, const RangeCondition& range, Span<Rel> inputs) {
  double product = 1;
  for (const ScalarRef source : range.sources()) product *= estimator.selectivity(source, inputs);
  return product;
}

}  // namespace

// Two sets of m and n ranges that each cover a domain once have about m + n overlaps.
double range_selectivity(Estimator& estimator, const RangeCondition& range, ScalarRef on, Span<Rel> inputs) {
  const double independent = independent_selectivity(estimator, range, inputs);
  // Inequalities of different types, or two between the same points, describe no range.
  if (range.limits[0].family != range.limits[1].family || (range.is_point(0) && range.is_point(1))) return independent;
  double overlapping = 0;
  for (const std::size_t side : {0, 1}) {
    if (!range.is_point(side)) overlapping += 1 / ranges_per_domain(estimator, range.low(side).value, on, inputs);
  }
  return std::min(independent, overlapping);
}

double range_correction(Estimator& estimator, const RangeCondition& range, ScalarRef on, Span<Rel> inputs) {
  const double independent = independent_selectivity(estimator, range, inputs);
  return independent > 0 ? range_selectivity(estimator, range, on, inputs) / independent : 1;
}

}  // namespace optimizer
