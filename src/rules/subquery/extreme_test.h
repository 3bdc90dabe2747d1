// Recognises a semi or anti join condition of equalities and one inequality, such as `r.k = l.k AND r.y > l.y`. For
// each key, the least or the greatest `r.y` (its extreme) alone decides whether there is a match.
#pragma once

#include "ir/builder.h"

namespace optimizer {

struct ExtremeTest {
  ColumnSet keys;         // The right side's columns that are equated with values from the left.
  ScalarRef test;         // The one other conjunct that reads the right side.
  ColumnId column;        // The right side's column in `test`.
  Comparison comparison;  // The OP of `test`, written as `column OP value`, or `other` for `<>`.
};

// Takes apart the condition of a join whose right side has the columns `right`. Empty if it has another form.
std::optional<ExtremeTest> as_extreme_test(ScalarRef on, const ColumnSet& right);

// Adds the column's MIN or MAX to the aggregate, and returns the result's column. Null if the type has no such
// aggregate.
ScalarRef add_extreme(Builder& build, Aggregate& aggregate, ColumnId column, bool greatest);

}  // namespace optimizer
