// Restates a scan's filter so that an index can serve it. The rules SearchThroughCoalesce, SearchThroughFunction and
// SearchArrayColumn say why each result passes the same rows.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// What becomes of the tests from which a condition is derived. Without them, the result may pass more rows.
enum class OwnTests : std::uint8_t { kept, dropped };

// Adds an OR of the branches of a CASE, a COALESCE or their kin.
ScalarRef with_cases(Builder& build, const Scan& scan, ScalarRef filter, OwnTests own = OwnTests::kept);

// Adds the range of a column that follows from a test of its monotone function.
ScalarRef with_ranges(Builder& build, const Scan& scan, ScalarRef filter, OwnTests own = OwnTests::kept);

// Adds `column @> ARRAY[v]` to `v = ANY (column)`.
ScalarRef with_containments(Builder& build, const Scan& scan, ScalarRef filter, OwnTests own = OwnTests::kept);

// The filter with all such conditions in place of their tests. It follows from the filter, and statistics describe it.
ScalarRef implied_index_conditions(Builder& build, const Scan& scan);

}  // namespace optimizer
