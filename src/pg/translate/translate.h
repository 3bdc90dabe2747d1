// Translates a Query into the IR. The Query is not modified, so the stock planner can still plan it after a fallback.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Returns the query's logical tree, topped by an Output of its visible columns. Throws Unsupported for a construct that
// the IR cannot represent.
Rel translate(Statement& statement, Query* query);

// Like `translate`, for a query that is already constant-folded and will only be matched, such as a view's definition.
// It runs none of the query's functions, waits for no lock, and adds no relation to the statement's permission checks.
Rel translate_folded(Statement& statement, Query* query);

}  // namespace pg
