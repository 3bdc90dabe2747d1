// Reads and translates the defining query of a materialized view.
//
// Constant folding runs functions of the view's owner. So the query is folded only along with a refresh, and with the
// same rights and restrictions. Other statements match the folded query that the refresh has stored, and run no part of
// it.
#pragma once

#include "pg/catalog/statement.h"
#include "pg/views/dependencies.h"

namespace pg {

struct Definition {
  Query* query = nullptr;  // The query after rewriting and constant folding. Null if either raised an error.
  // If set, why the view cannot be enabled: its result can change although no table has.
  const char* refusal = nullptr;
  Dependencies dependencies;
};

// Reads, rewrites and folds the view's query as its owner, and finds its dependencies. The caller must have locked the
// view, and be allowed to refresh it.
Definition read_definition(Oid view);

// Whether a row security policy hides rows from a definition.
bool reads_under_policy(Query* query);

// Whether a definition reads a table with ONLY.
bool leaves_out_children(Query* query);

// Translates a folded definition into a tree topped by an Output. Returns null if it has an unsupported construct.
Rel translate_definition(Statement& statement, Query* query);

}  // namespace pg
