// Version differences in computing query ids. 16 moved the server's header, which also declares `compute_query_id`.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#if PG_VERSION_NUM >= 160000
#include "nodes/queryjumble.h"
#else
#include "utils/queryjumble.h"
#endif
}

namespace pg::compat {

// Computes `query->queryId`. 15 also takes the query's text, which it needs only for utility statements.
inline void jumble_query(Query* query) {
#if PG_VERSION_NUM >= 160000
  JumbleQuery(query);
#else
  JumbleQuery(query, "");
#endif
}

}  // namespace pg::compat
