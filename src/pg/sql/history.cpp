// The C functions behind the views `optimizer.statements` and `optimizer.plans`. They are declared in sql/extension/.
#include "pg/autopilot/pilot.h"
#include "pg/sql/function.h"

namespace pg {
namespace {

using autopilot::Candidate;
using autopilot::History;
using autopilot::Record;

Cell stored_text(autopilot::StoredText text) {
  const char* found = History::get().read(text);
  return found != nullptr ? Cell(to_datum(found)) : std::nullopt;
}

Datum id_datum(uint64 id) { return Int64GetDatum(static_cast<int64>(id)); }

}  // namespace

SQL_FUNCTION(optimizer_statement_history) {
  InitMaterializedSRF(fcinfo, 0);
  History::get().visit_readable([&](const Record& record) {
    const autopilot::Contest& contest = record.contest;
    add_row(fcinfo, {id_datum(record.key.query_id), ObjectIdGetDatum(record.key.role), stored_text(record.text),
                     to_datum(autopilot::planner_of(contest.holder())), id_datum(record.holder_plan),
                     id_datum(contest.calls()), rounded(contest.optimizer_ms(), 3),
                     rounded(contest.usual_ms(Candidate::stock), 3), rounded(contest.saved_ms(), 3),
                     BoolGetDatum(contest.has_corrected()), to_datum(autopilot::explain_choice(contest)),
                     TimestampTzGetDatum(record.last_seen), stored_text(record.sample)});
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_plan_history) {
  InitMaterializedSRF(fcinfo, 0);
  History::get().visit_readable([&](const Record& record) {
    for (const autopilot::PlanRecord& plan : record.plans) {
      if (plan.id == 0) continue;
      add_row(fcinfo, {id_datum(record.key.query_id), ObjectIdGetDatum(record.key.role), id_datum(plan.id),
                       to_datum(autopilot::planner_of(plan.candidate)), TimestampTzGetDatum(plan.first_seen),
                       TimestampTzGetDatum(plan.last_seen), Int64GetDatum(plan.calls), Float8GetDatum(plan.total_ms),
                       stored_text(plan.outline)});
    }
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_reset_statements) {
  const auto wanted = PG_ARGISNULL(0) ? std::nullopt : std::optional(static_cast<uint64>(PG_GETARG_INT64(0)));
  History::get().remove_if([&](const autopilot::Key& key) {
    return key.database == MyDatabaseId && wanted.value_or(key.query_id) == key.query_id;
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_history_is_shared) { return BoolGetDatum(History::is_shared()); }

}  // namespace pg
