// Finds an index through which a table's groups can be visited one by one, as in a loose index scan.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

// The keys in the order of an index that starts with them, after columns that the scan holds constant. Empty if there
// is no such index, or if the groups are too small for a descent of the index to beat reading their rows.
Vec<ColumnId> indexed_group_keys(RuleContext& context, Rel scan, const ColumnSet& keys);

// The predicate `k1 IS NOT NULL AND k2 IS NOT NULL ...` over the keys.
ScalarRef has_values(Builder& build, Span<ColumnId> keys);

}  // namespace optimizer
