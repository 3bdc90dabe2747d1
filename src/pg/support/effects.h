// Tells whether a statement does more than read.
#pragma once

#include "pg/server.h"

namespace pg {

inline bool writes_rows(const Query* query) { return query->commandType != CMD_SELECT || query->hasModifyingCTE; }

// Whether the query, or any subquery of it, has FOR UPDATE or one of its kin.
bool locks_rows(const Query* query);

// Whether the query calls a wanted function, if only as a default argument, as an aggregate's support function, or in
// the CHECK of a domain. The server's own tests, such as contain_volatile_functions, see none of those three.
bool calls_any(const Query* query, bool (*is_wanted)(Oid));
bool makes_volatile_call(Query* query);

// Whether the statement only reads, or inserts a query's rows without ON CONFLICT or RETURNING.
bool is_read_or_plain_insert(const Query* query);

}  // namespace pg
