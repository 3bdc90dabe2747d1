// Recognises the commonest short join, for the screen.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether the block joins two tables, and its WHERE picks one row of either by a unique key. That row leads any good
// plan, which the stock planner finds as well as we do.
bool is_join_from_one_row(const Query* query);

}  // namespace pg
