#include "pg/support/parse.h"

extern "C" {
#include "tcop/tcopprot.h"
}

namespace pg {
namespace {

// An error context callback that makes an error's position refer to the parsed text. The position would otherwise be
// taken as one in the statement that called our SQL function.
void point_into_query(void* text) {
  const int position = geterrposition();
  if (position <= 0) return;
  errposition(0);
  internalerrposition(position);
  internalerrquery(static_cast<const char*>(text));
}

Query* parse_statement(const char* text, Accepts accepts, FunctionRef<List*(RawStmt*)> analyze) {
  ErrorContextCallback context{error_context_stack, point_into_query, const_cast<char*>(text)};
  error_context_stack = &context;
  const List* statements = pg_parse_query(text);
  if (statements == NIL) ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the query is empty")));
  if (list_length(statements) != 1) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("expected one query, but found %d statements", list_length(statements))));
  }
  auto* statement = nth<RawStmt>(statements, 0);
  const bool is_accepted =
      IsA(statement->stmt, SelectStmt) ||
      (accepts == Accepts::writes_too &&
       ir::contains(Span<NodeTag>{T_InsertStmt, T_UpdateStmt, T_DeleteStmt, T_MergeStmt}, nodeTag(statement->stmt)));
  const List* queries = is_accepted ? analyze(statement) : NIL;
  if (is_accepted && list_length(queries) != 1) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("rewrite rules turn the statement into %d statements", list_length(queries))));
  }
  if (!is_accepted || nth<Query>(queries, 0)->commandType == CMD_UTILITY) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the statement is not a query")));
  }
  error_context_stack = context.previous;
  return nth<Query>(queries, 0);
}

}  // namespace

Query* parse_query(const char* text) {
  return parse_statement(text, Accepts::queries, [&](RawStmt* raw) {
    return pg_analyze_and_rewrite_fixedparams(raw, text, nullptr, 0, nullptr);
  });
}

GenericQuery parse_generic_query(const char* text, Accepts accepts) {
  GenericQuery parsed;
  parsed.query = parse_statement(text, accepts, [&](RawStmt* raw) {
    return pg_analyze_and_rewrite_varparams(raw, text, &parsed.parameter_types, &parsed.parameter_count, nullptr);
  });
  return parsed;
}

}  // namespace pg
