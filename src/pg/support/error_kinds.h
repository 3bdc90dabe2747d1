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

// A wider test, for work that has been rolled back: a user's function may raise any error of its own. Only the likes of
// a cancel, a deadlock and a lack of memory fail it.
inline bool is_raised_by_expression(int code) {
  return code != ERRCODE_LOCK_NOT_AVAILABLE &&
         !ir::contains(Span<int>{ERRCODE_OPERATOR_INTERVENTION, ERRCODE_TRANSACTION_ROLLBACK,
                                 ERRCODE_INSUFFICIENT_RESOURCES, ERRCODE_SYSTEM_ERROR, ERRCODE_INTERNAL_ERROR},
                       ERRCODE_TO_CATEGORY(code));
}

// Whether work that ran in a subtransaction ended without `error`. Raises again an error that fails the test above.
inline bool succeeded_or_rethrow(ErrorData* error) {
  if (error != nullptr && !is_raised_by_expression(error->sqlerrcode)) ReThrowError(error);
  return error == nullptr;
}

}  // namespace pg
