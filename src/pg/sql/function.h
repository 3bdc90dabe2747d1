// Helpers for defining the C functions of schema `optimizer`: reading their arguments and returning their rows.
#pragma once

#include <string_view>

#include "pg/server.h"
#include "pg/support/extension_version.h"

extern "C" {
#include "fmgr.h"
#include "funcapi.h"
#include "utils/builtins.h"
}

// Defines an SQL-callable function that first checks the extension's version. Triggers skip the check: they have no
// declared arguments that could differ, and must not block writes during an upgrade.
#define SQL_FUNCTION(name)                                        \
  static Datum name##_body(FunctionCallInfo);                     \
  extern "C" {                                                    \
  PGDLLEXPORT Datum name(FunctionCallInfo);                       \
  PG_FUNCTION_INFO_V1(name);                                      \
  }                                                               \
  Datum name(FunctionCallInfo fcinfo) {                           \
    if (fcinfo->context == nullptr) require_matching_extension(); \
    return name##_body(fcinfo);                                   \
  }                                                               \
  static Datum name##_body([[maybe_unused]] FunctionCallInfo fcinfo)

namespace pg {

// Returns a text argument as a C string. Raises an error if it is NULL, in which `what` names the argument.
const char* text_argument(FunctionCallInfo fcinfo, int index, const char* what);
inline const char* query_argument(FunctionCallInfo fcinfo) { return text_argument(fcinfo, 0, "the query"); }

// Returns the second argument, the boolean `run`. Raises an error if it is NULL.
bool run_argument(FunctionCallInfo fcinfo);

Datum to_datum(std::string_view text);

using Cell = std::optional<Datum>;  // One value of a result row. Empty for NULL.

// Returns the number as a `double precision` rounded to `decimals` places, or NULL if it is empty.
Cell rounded(std::optional<double> number, int decimals);

// Adds a row to the result of a set-returning function, which must have called InitMaterializedSRF.
void add_row(FunctionCallInfo fcinfo, std::initializer_list<Cell> cells);

}  // namespace pg
