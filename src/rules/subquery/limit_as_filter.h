// Turns LIMIT and OFFSET into a filter on a window's row numbers, so that they apply to each partition separately. As
// in a LIMIT, a null count or offset is no bound, and a negative one is an error.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Whether some LIMIT or OFFSET in the tree could be negative, and so could raise an error.
bool has_unknown_limit(Rel rel);

// The rows that the limit would keep of each partition, with further columns for their positions.
Rel limit_each_partition(Builder& build, const Limit& limit, Vec<SortKey> partition, Rel rows);

}  // namespace optimizer
