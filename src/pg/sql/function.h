// What the SQL functions of schema `optimizer` share.
#pragma once

#include <string_view>

#include "pg/server.h"

extern "C" {
#include "fmgr.h"
#include "funcapi.h"
#include "utils/builtins.h"
}

#define SQL_FUNCTION(name)                  \
  extern "C" {                              \
  PGDLLEXPORT Datum name(FunctionCallInfo); \
  PG_FUNCTION_INFO_V1(name);                \
  }                                         \
  Datum name(FunctionCallInfo fcinfo)

namespace pg {

// Raises an error unless the text is exactly one SELECT.
Query* parse_query(const char* text);

// As EXPLAIN does: estimates say something about the rows, so the caller must be allowed to read them.
void check_permissions(const PlannedStmt* statement);

Datum to_datum(std::string_view text);

// For a function that has called InitMaterializedSRF.
void add_row(FunctionCallInfo fcinfo, std::initializer_list<Datum> values);

}  // namespace pg
