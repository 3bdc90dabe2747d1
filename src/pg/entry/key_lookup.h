// Recognises a two-table join that starts from a lookup by unique key. Such joins are the most common short ones, and
// bypass the optimizer (see screen.h).
#pragma once

#include "pg/server.h"

namespace pg {

// Whether the query joins exactly two tables, and its WHERE selects one row of either by a unique key. Any good plan
// starts from that row, and the stock planner finds it as well as we do.
bool is_join_from_one_row(const Query* query);

}  // namespace pg
