// Finds what the result of a view's query depends on besides the rows of its tables: functions, types, other catalog
// objects and settings.
//
// This works from lists of known expression nodes, and of types whose text form is understood. Anything else makes the
// view untrackable. A function that a user has declared IMMUTABLE is trusted to be so, as it is in an index.
#pragma once

#include "pg/views/sources.h"

namespace pg {

struct Dependencies {
  List* functions = NIL;  // The Oids of the functions that the query calls.
  Span<CatalogObject> objects;
  List* settings = NIL;              // The settings that affect the result, with their values. See read_settings.h.
  const char* unprovable = nullptr;  // If set, why some dependency of the query cannot be tracked.
};

// Returns the dependencies of a query that has been rewritten and folded, and calls only immutable functions.
Dependencies find_dependencies(Query* definition);

}  // namespace pg
