// Finds the calls of generate_series that a join's condition compares with its other input.
#pragma once

#include "ir/ranges.h"

namespace optimizer {

// A plain inequality between an expression over a series' value and a column of the join's other input.
struct SeriesComparison {
  Series series;
  Inequality test;
  bool is_series_lesser;

  ScalarRef point() const { return (is_series_lesser ? test.greater : test.lesser).value; }
};

// The comparisons with a series that input `side` of the join generates. The ends of such a series read none of the
// join's columns, and are the same whenever they are evaluated.
Vec<SeriesComparison> series_comparisons(Builder& build, Rel join, std::size_t side);

}  // namespace optimizer
