// Derives the properties of an aggregate call.
//
// pg_aggregate does not say whether an aggregate depends on the order of its input, or how it treats nulls, so those
// facts come from a list of built-in aggregates. For any other aggregate we assume only what the stock planner does.
#pragma once

#include "pg/catalog/catalog.h"

namespace pg {

// Fills in `function.aggregate`, the cost and the features of a function whose shell is an Aggref.
void find_aggregate_properties(ServerCatalog& catalog, Span<ScalarRef> args, ServerFunction& function);

}  // namespace pg
