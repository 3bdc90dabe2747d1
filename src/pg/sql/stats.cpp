// The C functions behind the view `optimizer.stats` and `optimizer.reset_stats`. They are declared in sql/extension/.
#include "pg/entry/counters.h"
#include "pg/sql/function.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace pg {

SQL_FUNCTION(optimizer_stats) {
  InitMaterializedSRF(fcinfo, 0);
  visit_counters([&](const Verdict& verdict, uint64 statements, double ms) {
    constexpr const char* outcomes[] = {"planned", "mixed", "fallback", "overridden", "autopilot"};
    const bool bypassed = verdict.planner == PlannedBy::postgres && verdict.reason == Reason::simple_statement;
    const bool has_reason = verdict.planner == PlannedBy::postgres || verdict.planner == PlannedBy::mixed;
    const bool always_shown = bypassed || (verdict.planner == PlannedBy::cascades && verdict.reason == Reason{});
    if (statements == 0 && !always_shown) return;
    add_row(fcinfo, {to_datum(bypassed ? "bypassed" : outcomes[static_cast<int>(verdict.planner)]),
                     has_reason ? Cell(to_datum(ir::describe(verdict.reason))) : std::nullopt,
                     Int64GetDatum(static_cast<int64>(statements)), rounded(ms, 3),
                     to_datum(counters_are_shared() ? "server" : "connection"), TimestampTzGetDatum(counting_since())});
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_reset_stats) {
  reset_counters();
  PG_RETURN_VOID();
}

}  // namespace pg
