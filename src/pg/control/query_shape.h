// Computes the shape of a query: a hash that is the same for an application's statement and for any example of it with
// other constants or placeholders. Overrides are matched by it.
#pragma once

#include "pg/server.h"

namespace pg {

// Runs `work` with query ids turned on, whatever `compute_query_id` is set to.
void with_query_ids(FunctionRef<void()> work);

// Returns the query id that a rewritten query would have if all its constants and placeholders were the same. The
// server's own id distinguishes a constant from a placeholder, and one type of constant from another. So parsing the
// normalized text from pg_stat_statements does not reproduce the id shown beside it.
int64 query_shape(const Query* query);

// Returns a copy without the outermost query's OFFSET, and without its select list or RETURNING. It is fit only for
// hashing, and its shape is the query's loose shape.
Query* loosened(const Query* query);

// A hash of the names of the outermost query's tables. It is equal wherever either shape is, and far cheaper.
int64 table_digest(const Query* query);

}  // namespace pg
