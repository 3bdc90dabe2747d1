// Tells what it would risk to evaluate a server expression, or a query, where the statement as written does not.
#pragma once

#include "pg/server.h"

namespace pg {

// What could be noticed if an expression or a query ran when it otherwise would not.
enum class Exposure : std::uint8_t {
  none,
  own_calls,  // A call that reads no column could fail or report.
  rows,       // A function that could fail or report sees column values.
};

// Columns of the enclosing query are taken to be stored ones.
Exposure exposure_of(Node* node);

// Whether the function can neither fail nor report its arguments.
bool is_harmless(Oid function);

// Whether the value depends on a row. A subquery that reads only its own tables does not.
bool varies_by_row(Node* node);

}  // namespace pg
