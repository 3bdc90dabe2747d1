// The bounds of a LIMIT as tests on a row's position. As there, a null amount is no bound, and a negative one an error.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Whether some LIMIT or OFFSET in the tree is not known to be valid.
bool has_unknown_limit(Rel rel);

// The rows that the limit would keep of each partition, with further columns for their positions.
Rel limit_each_partition(Builder& build, const Limit& limit, Vec<SortKey> partition, Rel rows);

}  // namespace optimizer
