#include "pg/sql/function.h"

extern "C" {
#include "utils/tuplestore.h"
}

namespace pg {

const char* text_argument(FunctionCallInfo fcinfo, int index, const char* what) {
  if (PG_ARGISNULL(index)) ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s is null", what)));
  return text_to_cstring(PG_GETARG_TEXT_PP(index));
}

bool run_argument(FunctionCallInfo fcinfo) {
  if (PG_ARGISNULL(1)) ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("\"run\" is null")));
  return PG_GETARG_BOOL(1);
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
