// Matches the partitions of several tables by their bounds. The bounds need not be the same: partitions that overlap,
// directly or through others, form one slice.
#pragma once

#include "algebra/partitions.h"
#include "pg/server.h"

namespace pg {

// Whether the partition is left after pruning and constraint exclusion.
bool is_live_partition(const RelOptInfo* table, int partition);

// The slices of partitioned tables that have the same scheme. Every live partition is in exactly one.
Vec<ir::Slice> match_partitions(Span<const RelOptInfo*> tables);

}  // namespace pg
