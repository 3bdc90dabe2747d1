// Groups of a table's rows that an index can find one by one.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

// The keys in the order of an index that starts with them, after columns that the scan holds constant. Empty if there
// is none, or if the groups are too small for a descent of the index to beat reading their rows.
Vec<ColumnId> indexed_group_keys(RuleContext& context, Rel scan, const ColumnSet& keys);

// Whether none of the keys is null.
ScalarRef has_values(Builder& build, Span<ColumnId> keys);

}  // namespace optimizer
