// The SQL function `optimizer.explain_views`, declared in sql/extension/views.sql. It plans a query, and reports for
// each enabled view how the plan uses it or why it does not.
#include "pg/compat/permissions.h"
#include "pg/control/other_hooks.h"
#include "pg/control/overrides.h"
#include "pg/entry/run.h"
#include "pg/entry/view_start.h"
#include "pg/hints/statement_hints.h"
#include "pg/sql/function.h"
#include "pg/support/parse.h"
#include "pg/views/enabled.h"
#include "pg/views/freshness.h"
#include "pg/views/server_views.h"

extern "C" {
#include "utils/array.h"
}

namespace pg {
namespace {

Datum names_of(views::Compensations compensations) {
  ArrayBuildState* names = initArrayResult(TEXTOID, CurrentMemoryContext, false);
  for (std::size_t i = 0; i < std::size(views::Compensations::names); ++i) {
    if ((compensations.bits >> i & 1) != 0)
      accumArrayResult(names, to_datum(views::Compensations::names[i]), false, TEXTOID, CurrentMemoryContext);
  }
  return makeArrayResult(names, CurrentMemoryContext);
}

// Returns why the view can answer no query at all just now, or null if it can answer some.
const char* why_useless(Oid view) {
  if (const char* reason = why_stale(view, GetActiveSnapshot(), true)) return reason;
  return find_state(view, GetActiveSnapshot())->unmatchable;
}

void add_unused(FunctionCallInfo fcinfo, Oid view, const char* reason) {
  add_row(fcinfo, {ObjectIdGetDatum(view), BoolGetDatum(false), to_datum(reason), std::nullopt, std::nullopt});
}

// Returns why the statement would read its tables although it has a plan with views, or null.
const char* obstacle_at_start(const PlannedStmt* plan) {
  if (!attached_view_plan(plan)) return nullptr;
  BorrowedLocks locks;
  const char* obstacle = start_views(plan, GetActiveSnapshot(), nullptr, /*may_lag=*/true, locks).obstacle;
  locks.release();
  return obstacle;
}

void add_verdict(FunctionCallInfo fcinfo, Oid view, const Request& request, Run& run, const char* obstacle) {
  ServerViews* tried = run.views();
  if (const views::Matcher::Offer* offer = tried != nullptr ? tried->accepted_offer(view) : nullptr) {
    if (obstacle != nullptr) return add_unused(fcinfo, view, obstacle);
    return add_row(fcinfo, {ObjectIdGetDatum(view), BoolGetDatum(true), std::nullopt,
                            to_datum(describe(offer->rule_set)), names_of(offer->compensations)});
  }
  const char* reason = why_views_are_off(request);
  if (reason == nullptr) reason = why_useless(view);
  if (reason == nullptr && run.is_bound_by_hints()) reason = "hints say how to read the tables";
  if (reason == nullptr) reason = tried != nullptr ? tried->matcher().why_unused(view) : never_refreshed;
  add_unused(fcinfo, view, reason);
}

}  // namespace

SQL_FUNCTION(optimizer_explain_views) {
  InitMaterializedSRF(fcinfo, 0);
  const Request request{parse_query(query_argument(fcinfo)), CURSOR_OPT_PARALLEL_OK};
  const List* enabled = enabled_views(GetActiveSnapshot());
  std::optional<Fallback> fallback;
  if (concerns_other_hook(request.query)) fallback = Fallback{Reason::other_hook};
  const StatementHints hints(request, query_argument(fcinfo));
  hints.while_set([&] {
    if (fallback) return;
    fallback = with_run(request, hints.steering(find_override(request.query).disabled), [&](Run& run) {
      const PlannedStmt* plan = run.emit(run.best_plan(run.normal_form()));
      compat::check_permissions(plan);
      const char* obstacle = obstacle_at_start(plan);
      for (int i = 0; i < list_length(enabled); ++i)
        add_verdict(fcinfo, list_nth_oid(enabled, i), request, run, obstacle);
    });
  });
  for (int i = 0; fallback && i < list_length(enabled); ++i)
    add_unused(fcinfo, list_nth_oid(enabled, i), psprintf("optimizer fell back: %s", ir::describe(fallback->reason)));
  PG_RETURN_VOID();
}

}  // namespace pg
