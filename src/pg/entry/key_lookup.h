// Recognises statements that start from a lookup by unique key. They are the most common short ones, and any good plan
// starts from that row.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether the statement reads no table, or only one row of one table by a unique key.
bool reads_one_row(const Query* query);

// Whether the query joins exactly two tables, and its WHERE selects one row of either by a unique key. The stock
// planner plans that as well as we do, so it bypasses the optimizer (see screen.h).
bool is_join_from_one_row(const Query* query);

}  // namespace pg
