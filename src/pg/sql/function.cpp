#include "pg/sql/function.h"

#include "pg/compat/permissions.h"

extern "C" {
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/tuplestore.h"
}

namespace pg {
namespace {

// Or a syntax error's position would point into the call of the function.
void point_into_query(void* text) {
  const int position = geterrposition();
  if (position <= 0) return;
  errposition(0);
  internalerrposition(position);
  internalerrquery(static_cast<const char*>(text));
}

Query* parse_select(const char* text, FunctionRef<List*(RawStmt*)> analyze) {
  ErrorContextCallback context{error_context_stack, point_into_query, const_cast<char*>(text)};
  error_context_stack = &context;
  const List* statements = pg_parse_query(text);
  if (statements == NIL) ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the query is empty")));
  if (list_length(statements) != 1) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("expected one query, but found %d statements", list_length(statements))));
  }
  auto* statement = nth<RawStmt>(statements, 0);
  const List* queries = IsA(statement->stmt, SelectStmt) ? analyze(statement) : NIL;
  if (list_length(queries) != 1 || nth<Query>(queries, 0)->commandType != CMD_SELECT) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the statement is not a query")));
  }
  error_context_stack = context.previous;
  return nth<Query>(queries, 0);
}

}  // namespace

const char* text_argument(FunctionCallInfo fcinfo, int index, const char* what) {
  if (PG_ARGISNULL(index)) ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s is null", what)));
  return text_to_cstring(PG_GETARG_TEXT_PP(index));
}

Query* parse_query(const char* text) {
  return parse_select(text,
                      [&](RawStmt* raw) { return pg_analyze_and_rewrite_fixedparams(raw, text, nullptr, 0, nullptr); });
}

GenericQuery parse_generic_query(const char* text) {
  GenericQuery parsed;
  parsed.query = parse_select(text, [&](RawStmt* raw) {
    return pg_analyze_and_rewrite_varparams(raw, text, &parsed.parameter_types, &parsed.parameter_count, nullptr);
  });
  return parsed;
}

void check_permissions(const PlannedStmt* statement) { compat::check_permissions(statement); }

void set_locally(const char* setting, const char* value) {
  set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

Datum to_datum(std::string_view text) {
  return PointerGetDatum(cstring_to_text_with_len(text.data(), static_cast<int>(text.size())));
}

Cell rounded(std::optional<double> number, int decimals) {
  if (!number) return std::nullopt;
  const double scale = std::pow(10.0, decimals);
  return Float8GetDatum(std::round(*number * scale) / scale);
}

void add_row(FunctionCallInfo fcinfo, std::initializer_list<Cell> cells) {
  const auto* result = as<ReturnSetInfo>(fcinfo->resultinfo);
  if (static_cast<std::size_t>(result->setDesc->natts) != cells.size())
    elog(ERROR, "the function is declared with another number of columns");
  auto* values = new_array<Datum>(cells.size());
  auto* nulls = new_array<bool>(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    values[i] = cells.begin()[i].value_or(0);
    nulls[i] = !cells.begin()[i].has_value();
  }
  tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

}  // namespace pg
