// Looks up the table names of hints in the query, where views and subqueries still have their aliases.
#pragma once

#include "hints/hint.h"
#include "pg/server.h"

namespace pg {

// Fills in `name.members`, and returns whether anything in the query has that alias.
bool look_up_alias(const Query* query, ir::hints::TableName& name);

}  // namespace pg
