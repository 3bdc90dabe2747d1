// Computes the portable shape of a query, which is the same after a restore and on another major version of the server.
//
// The usual shape (query_shape.h) depends on column numbers, Oids and the server's way of hashing. This one hashes only
// the names of the tables, columns, operators and functions, and how they are combined. It is coarser: it ignores
// details such as casts, collations and window frames.
#pragma once

#include "pg/server.h"

namespace pg {

// The query must have been rewritten.
int64 portable_shape(const Query* query);

}  // namespace pg
