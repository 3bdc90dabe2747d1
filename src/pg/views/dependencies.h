// What the values of a view's expressions follow from, beside the rows of its tables.
//
// Only what is listed here can be tracked: the kinds of expression, and the types whose text is known. A function that
// a user has declared IMMUTABLE is taken at its word, as it is for an index.
#pragma once

#include "pg/views/sources.h"

namespace pg {

struct Dependencies {
  List* functions = NIL;  // Of Oids.
  Span<CatalogObject> objects;
  List* settings = NIL;              // See read_settings.h.
  const char* unprovable = nullptr;  // Why some part of it cannot be tracked.
};

// For a query that is rewritten and folded, and calls only immutable functions.
Dependencies find_dependencies(Query* definition);

}  // namespace pg
