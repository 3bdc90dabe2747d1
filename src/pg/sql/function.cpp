#include "pg/sql/function.h"

extern "C" {
#include "executor/executor.h"
#include "tcop/tcopprot.h"
#include "utils/tuplestore.h"
}

namespace pg {

Query* parse_query(const char* text) {
  const List* statements = pg_parse_query(text);
  if (list_length(statements) != 1) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("expected one query, but found %d statements", list_length(statements))));
  }
  const List* queries = NIL;
  if (IsA(nth<RawStmt>(statements, 0)->stmt, SelectStmt)) {
    queries = pg_analyze_and_rewrite_fixedparams(nth<RawStmt>(statements, 0), text, nullptr, 0, nullptr);
  }
  if (list_length(queries) != 1 || nth<Query>(queries, 0)->commandType != CMD_SELECT) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the statement is not a query")));
  }
  return nth<Query>(queries, 0);
}

void check_permissions(const PlannedStmt* statement) {
#if PG_VERSION_NUM >= 160000
  ExecCheckPermissions(statement->rtable, statement->permInfos, true);
#else
  ExecCheckRTPerms(statement->rtable, true);
#endif
}

Datum to_datum(std::string_view text) {
  return PointerGetDatum(cstring_to_text_with_len(text.data(), static_cast<int>(text.size())));
}

void add_row(FunctionCallInfo fcinfo, std::initializer_list<Datum> values) {
  const auto* result = as<ReturnSetInfo>(fcinfo->resultinfo);
  if (static_cast<std::size_t>(result->setDesc->natts) != values.size()) {
    ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                    errmsg("the optimizer library and extension are of different versions"),
                    errhint("Run ALTER EXTENSION optimizer UPDATE.")));
  }
  tuplestore_putvalues(result->setResult, result->setDesc, const_cast<Datum*>(values.begin()),
                       new_array<bool>(values.size()));
}

}  // namespace pg
