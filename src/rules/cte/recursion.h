// What the rules know of a recursive CTE.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The columns that the recursive term hands on unchanged from the work table, each with its source in the starting
// term. Each of its rows must come from one row of the work table, so only filters, projections and joins may lie
// between. Empty unless `with` defines a recursion that may return fewer rows if its readers do not miss them.
Vec<Item> handed_on_columns(Builder& build, Rel with);

}  // namespace optimizer
