// Recognises conditions that the stock planner cannot give to an index, but a rule of ours might.
#pragma once

#include "pg/server.h"

namespace pg {

// Looks at the block's WHERE and ON clauses. An OR may be the test of keyset pagination. A function of an indexed
// column may be equivalent to a range of it, a CASE to an OR, and a search of an indexed array to a containment.
bool may_hide_index_condition(const Query* query);

}  // namespace pg
