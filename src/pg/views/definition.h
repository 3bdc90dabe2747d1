// The query of a materialized view, which the caller has locked.
#pragma once

#include "pg/statement.h"

namespace pg {

// Why the query may give other rows although no table has changed, or reads what no trigger can watch. Null if neither.
const char* why_unrepeatable(Oid view);

// An Output, or null if the query has something that we do not translate.
Rel translate_definition(Statement& statement, Oid view);

}  // namespace pg
