// The query of a materialized view.
//
// Folding it runs its owner's functions, so that is done only beside a refresh, and as the refresh itself does it.
// Readers match the folded query that the refresh has stored, and run no part of it.
#pragma once

#include "pg/catalog/statement.h"
#include "pg/views/dependencies.h"

namespace pg {

struct Definition {
  Query* query = nullptr;         // Rewritten and folded. Null if that has failed.
  const char* refusal = nullptr;  // Why it may well give other rows although no table has changed.
  Dependencies dependencies;
};

// The caller must have locked the view, and be allowed to refresh it.
Definition read_definition(Oid view);

// An Output, or null if the query has something that we do not translate.
Rel translate_definition(Statement& statement, Query* query);

}  // namespace pg
