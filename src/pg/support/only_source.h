#pragma once

#include "pg/server.h"

namespace pg {

// The one item of the block's FROM, if it has just one and that is no join.
inline const RangeTblEntry* only_source(const Query* query) {
  const List* from = query->jointree->fromlist;
  if (list_length(from) != 1 || !IsA(linitial(from), RangeTblRef)) return nullptr;
  return rt_fetch(nth<RangeTblRef>(from, 0)->rtindex, query->rtable);
}

}  // namespace pg
