// What the SQL functions of schema `optimizer` share.
#pragma once

#include <string_view>

#include "pg/server.h"
#include "pg/support/extension_version.h"

extern "C" {
#include "fmgr.h"
#include "funcapi.h"
#include "utils/builtins.h"
}

// A trigger has no declared arguments to get wrong, and must not stop writes while an upgrade is under way.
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

// These raise an error for NULL. `what` names the argument in it.
const char* text_argument(FunctionCallInfo fcinfo, int index, const char* what);
inline const char* query_argument(FunctionCallInfo fcinfo) { return text_argument(fcinfo, 0, "the query"); }

// Returns the second argument, the boolean `run`. Raises an error if it is NULL.
bool run_argument(FunctionCallInfo fcinfo);

Datum to_datum(std::string_view text);

using Cell = std::optional<Datum>;  // Empty for NULL.

// A double precision with that many decimals.
Cell rounded(std::optional<double> number, int decimals);

// For a function that has called InitMaterializedSRF.
void add_row(FunctionCallInfo fcinfo, std::initializer_list<Cell> cells);

}  // namespace pg
