// A condition of a semi or anti join that only the least or the greatest of each key's rows need be tried against.
#pragma once

#include "ir/builder.h"

namespace optimizer {

struct ExtremeTest {
  ColumnSet keys;  // The right side's columns that are equated with values from the left.
  ScalarRef test;  // The one other conjunct that reads the right side.
  ColumnId column;
  Comparison comparison;  // `column OP value`. It is `other` for `<>`.
};

std::optional<ExtremeTest> as_extreme_test(ScalarRef on, const ColumnSet& right);

// Adds the column's MIN or MAX to the aggregate. Null if its type has none.
ScalarRef add_extreme(Builder& build, Aggregate& aggregate, ColumnId column, bool greatest);

}  // namespace optimizer
