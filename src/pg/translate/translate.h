// Translates a Query into the IR. The Query is only read, so the stock planner can still have it afterwards.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Returns an Output of the query's visible columns. Throws Unsupported.
Rel translate(Statement& statement, Query* query);

// The same for a query whose constants have been folded, and that is only to be matched. It runs none of the query's
// functions, waits for no lock, and adds nothing to what the statement needs rights on.
Rel translate_folded(Statement& statement, Query* query);

}  // namespace pg
