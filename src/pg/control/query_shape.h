// Query ids that an application's statement shares with any example of it.
#pragma once

#include "pg/server.h"

namespace pg {

// Runs `work` with the server computing query ids, whatever `compute_query_id` says.
void with_query_ids(FunctionRef<void()> work);

// The query id of a rewritten query once its values are all alike. The server's own id tells a constant from a
// placeholder, and one type of value from another, so the text in pg_stat_statements does not have the id beside it.
int64 query_shape(const Query* query);

}  // namespace pg
