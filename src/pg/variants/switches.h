// A switch is a test of a statement's parameters alone that decides whether some other part of an OR, a CASE or a
// COALESCE matters, as `$1 IS NULL` does in `$1 IS NULL OR sender = $1` and in `sender = coalesce($1, sender)`.
#pragma once

#include "pg/server.h"

namespace pg {

// The query's distinct switches. Each is immutable, and cannot fail.
List* find_switches(Query* query);

// The switches' results as Consts, or nothing if a parameter has no value.
std::optional<List*> evaluate_switches(const List* switches, ParamListInfo params);

// Returns a copy of the query in which each switch is replaced by its result, a Const.
Query* with_switches_set(Query* query, const List* switches, const List* results);

// The numbers of the parameters that are passed, with no column beside them, to a function that could fail. Estimating
// with their values would call it.
Bitmapset* fallibly_used_parameters(Query* query);

}  // namespace pg
