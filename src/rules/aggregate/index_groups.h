// Finds an index through which a table's groups can be visited one by one, as in a loose index scan.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

// The keys in the order of an index that starts with them, after columns that the scan holds constant. Empty if there
// is no such index, or if the groups are too small for a descent of the index to beat reading their rows.
Vec<ColumnId> indexed_group_keys(RuleContext& context, Rel scan, const ColumnSet& keys);

// A scan without the conjuncts that keep or drop whole groups and that no B-tree can search by, and those conjuncts.
struct GroupTests {
  Rel scan;
  ScalarRef predicate;
};
// Nothing is split off a volatile scan, or where it may be the guard of another conjunct.
GroupTests split_off_group_tests(Builder& build, Rel scan, const ColumnSet& keys);

// Whether the call is the MIN or MAX of a column in its own order, without a FILTER.
bool is_extreme_of_column(ScalarRef call);

// The predicate `k1 IS NOT NULL AND k2 IS NOT NULL ...` over the keys.
ScalarRef has_values(Builder& build, Span<ColumnId> keys);

}  // namespace optimizer
