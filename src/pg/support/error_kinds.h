// Tells the errors that a function raises for its arguments from those of the server's state, such as a cancel.
#pragma once

#include "pg/server.h"

namespace pg {

inline bool is_caused_by_values(int sqlstate) {
  return ir::contains(Span<int>{ERRCODE_DATA_EXCEPTION, ERRCODE_FEATURE_NOT_SUPPORTED, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
                                ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION, ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION,
                                ERRCODE_PLPGSQL_ERROR},
                      ERRCODE_TO_CATEGORY(sqlstate));
}

}  // namespace pg
