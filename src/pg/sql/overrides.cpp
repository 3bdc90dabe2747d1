// The C functions behind the SQL functions that maintain `override_list`. They are declared in
// sql/extension/diagnostics_overrides.sql.
#include "pg/control/overrides.h"

#include "pg/control/override_uses.h"
#include "pg/control/portable_shape.h"
#include "pg/control/query_shape.h"
#include "pg/control/rule_list.h"
#include "pg/sql/function.h"
#include "pg/support/error_kinds.h"
#include "pg/support/local_setting.h"
#include "pg/support/parse.h"
#include "pg/support/rights.h"

extern "C" {
#include "utils/guc.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

// The columns of the type `query_ids`.
using QueryIds = std::array<int64, 6>;

// Parses the query in the first argument under the search path in the second.
QueryIds identify_arguments(FunctionCallInfo fcinfo) {
  const char* text = query_argument(fcinfo);
  const int level = NewGUCNestLevel();
  set_locally("search_path", text_argument(fcinfo, 1, "the search path"));
  const Query* query = nullptr;
  without_users_functions([&] { with_query_ids([&] { query = parse_generic_query(text).query; }); });
  AtEOXact_GUC(true, level);
  const Query* loose = loosened(query);
  return {static_cast<int64>(query->queryId),
          query_shape(query),
          query_shape(loose),
          table_digest(query),
          portable_shape(query),
          portable_shape(loose)};
}

void add_ids(FunctionCallInfo fcinfo, const QueryIds& ids) {
  std::apply([&](auto... id) { add_row(fcinfo, {Int64GetDatum(id)...}); }, ids);
}

}  // namespace

SQL_FUNCTION(optimizer_identify) {
  InitMaterializedSRF(fcinfo, 0);
  add_ids(fcinfo, identify_arguments(fcinfo));
  PG_RETURN_VOID();
}

// The rollback also releases the locks, with which a restore's other steps could deadlock.
SQL_FUNCTION(optimizer_identify_again) {
  InitMaterializedSRF(fcinfo, 0);
  QueryIds ids{};
  ErrorData* error = run_and_roll_back([&] { ids = identify_arguments(fcinfo); });
  if (succeeded_or_rethrow(error)) add_ids(fcinfo, ids);
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_last_use) {
  InitMaterializedSRF(fcinfo, 0);
  const OverrideUse use = last_override_use(override_key(PG_GETARG_INT64(0), text_argument(fcinfo, 1, "the hints")));
  const auto cell = [](TimestampTz time) { return time != 0 ? Cell(TimestampTzGetDatum(time)) : std::nullopt; };
  add_row(fcinfo, {cell(use.applied_at), cell(use.failed_at)});
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_rules_named) {
  const RuleList list = parse_rule_list(text_argument(fcinfo, 0, "the list of rules"));
  if (list.mistake != nullptr) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid list of rules"),
                    errdetail("%s", list.mistake), errhint("%s", list.hint)));
  }
  if (list.rules.none()) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the list names no rule that can be disabled")));
  }
  return to_datum(rule_names(list.rules));
}

SQL_FUNCTION(optimizer_announce_overrides) {
  announce_changed_overrides();
  return PointerGetDatum(nullptr);
}

}  // namespace pg
