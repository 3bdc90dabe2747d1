// Splits tests of CASE, COALESCE, NULLIF, GREATEST and LEAST into one arm for each branch.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The outermost such expression in the test that reads the scan's columns. Null if there is none.
ScalarRef find_conditional(Builder& build, const Scan& scan, ScalarRef test);

// An OR that is true wherever all the tests are, and has a condition for an index in each arm. Null if none is found.
// The tests are conjuncts of the scan's filter. The OR fails only where an operand of theirs fails for all rows.
ScalarRef searchable_cases(Builder& build, const Scan& scan, Span<ScalarRef> tests);

}  // namespace optimizer
