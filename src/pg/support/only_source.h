// Recognises a query block that reads from a single source.
#pragma once

#include "pg/server.h"

namespace pg {

// Returns the range-table entry of the only item in the query's FROM. Returns null if FROM is empty, has several items
// or is a join.
inline const RangeTblEntry* only_source(const Query* query) {
  const List* from = query->jointree->fromlist;
  if (list_length(from) != 1 || !IsA(linitial(from), RangeTblRef)) return nullptr;
  return rt_fetch(nth<RangeTblRef>(from, 0)->rtindex, query->rtable);
}

}  // namespace pg
