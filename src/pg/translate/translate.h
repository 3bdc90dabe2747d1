// Translates a Query into the IR. The Query is only read, so the stock planner can still have it afterwards.
#pragma once

#include "pg/statement.h"

namespace pg {

// Returns an Output of the query's visible columns. Throws Unsupported.
Rel translate(Statement& statement, Query* query);

}  // namespace pg
