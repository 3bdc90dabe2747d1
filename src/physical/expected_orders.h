// Finds, before the search, the orders that a statement's scans are likely to be asked for.
#pragma once

#include "physical/access_paths.h"

namespace optimizer {

// Calls `expect_order` for each scan in `rel` that an index might deliver in the order of an ORDER BY above it. `order`
// is the one in which the rows of `rel` itself are wanted.
void announce_orders(Rel rel, Span<SortKey> order, AccessPaths& paths);

}  // namespace optimizer
