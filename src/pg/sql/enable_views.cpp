// The SQL functions that enable, disable and fold a materialized view, and report whether it is fresh. They are
// declared in sql/extension/views.sql and lattices.sql.
#include "pg/compat/permissions.h"
#include "pg/live/fold.h"
#include "pg/live/tracking.h"
#include "pg/sql/function.h"
#include "pg/views/definition.h"
#include "pg/views/enabled.h"
#include "pg/views/freshness.h"
#include "pg/views/refresh.h"
#include "pg/views/row_log.h"
#include "pg/views/triggers.h"

extern "C" {
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

void require_own_view(Oid view) {
  if (get_rel_relkind(view) == '\0')
    ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE), errmsg("relation with OID %u does not exist", view)));
  if (get_rel_relkind(view) != RELKIND_MATVIEW)
    ereport(ERROR,
            (errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("\"%s\" is not a materialized view", get_rel_name(view))));
  if (!compat::owns_relation(view)) aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_MATVIEW, get_rel_name(view));
}

// Returns the view in the first argument, after checking that the user owns it.
Oid own_view_argument(FunctionCallInfo fcinfo, const char* command) {
  for (int i = 0; i < PG_NARGS(); ++i) {
    if (PG_ARGISNULL(i))
      ereport(ERROR,
              (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the arguments of %s must not be null", command)));
  }
  PreventCommandIfReadOnly(command);
  require_own_view(PG_GETARG_OID(0));
  return PG_GETARG_OID(0);
}

// The same, and takes `lock`, which must conflict with REFRESH.
Oid view_argument(FunctionCallInfo fcinfo, const char* command, LOCKMODE lock) {
  const Oid view = own_view_argument(fcinfo, command);
  // Serialize these functions. Otherwise one caller could drop a trigger that another has just decided to rely on.
  LockRelationOid(store().enabled_views.table, ShareUpdateExclusiveLock);
  LockRelationOid(view, lock);
  require_own_view(view);
  adopt_restored_views();
  return view;
}

[[noreturn]] void refuse(Oid view, const char* reason, const char* hint = nullptr) {
  ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                  errmsg("materialized view \"%s\" cannot be tracked: %s", get_rel_name(view), reason),
                  hint != nullptr ? errhint("%s", hint) : 0));
}

void check_sources(Oid view, const Sources& sources) {
  for (const Oid relation : sources.relations) {
    if (const char* reason = why_untrackable(relation)) refuse(view, reason);
  }
  if (const Oid table = table_without_trigger_right(view); OidIsValid(table)) {
    ereport(ERROR,
            (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE), errmsg("permission denied for table %s", get_rel_name(table)),
             errhint("Enabling a view needs the TRIGGER privilege on its tables.")));
  }
}

// Enables a view as the arguments say: adds the triggers to its tables, and refreshes it. Returns a message if the view
// can answer no query, and otherwise null.
const char* enable(Oid view, FunctionCallInfo fcinfo, bool from_views) {
  const Datum max_staleness = PG_GETARG_DATUM(1);
  const bool live = PG_GETARG_BOOL(2);
  if (DatumGetBool(DirectFunctionCall2(interval_lt, max_staleness, IntervalPGetDatum(new_array<Interval>(1)))))
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("max_staleness must not be negative")));
  const Sources sources = find_sources(view);
  check_sources(view, sources);
  const Definition definition = read_definition(view);
  if (definition.refusal != nullptr) refuse(view, definition.refusal);
  if (!live && is_live(view, SnapshotSelf)) live::retire(view);
  if (!live) add_triggers(sources, true);
  put_enabled_view(view, max_staleness, live);
  delete_state(view);
  CommandCounterIncrement();
  if (live) drop_needless_triggers();
  refresh_view(view, from_views);
  const std::optional<ViewState> state = find_state(view, SnapshotSelf);
  if (!state) refuse(view, "event triggers do not fire here");
  if (definition.query != nullptr && reads_under_policy(definition.query)) return refreshed_under_policy;
  if (!live && definition.dependencies.unprovable != nullptr) return definition.dependencies.unprovable;
  if (state->untracked != nullptr)
    refuse(view, state->untracked,
           IsolationUsesXactSnapshot() ? "Enable it in a READ COMMITTED transaction." : nullptr);
  return state->unmatchable;
}

}  // namespace

SQL_FUNCTION(optimizer_enable_view) {
  const Oid view = view_argument(fcinfo, "enable_view", AccessExclusiveLock);
  const char* useless = enable(view, fcinfo, false);
  ereport(NOTICE, (errmsg("materialized view \"%s\" was refreshed, and triggers on its tables now track changes",
                          get_rel_name(view))));
  if (useless != nullptr)
    ereport(WARNING, (errmsg("materialized view \"%s\" will answer no query: %s", get_rel_name(view), useless)));
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_enable_tile) {
  enable(view_argument(fcinfo, "enable_tile", AccessExclusiveLock), fcinfo, true);
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_refresh_tile) {
  refresh_view(view_argument(fcinfo, "refresh_tile", AccessExclusiveLock), true);
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_disable_view) {
  const Oid view = view_argument(fcinfo, "disable_view", ShareUpdateExclusiveLock);
  if (!any_row(store().enabled_views, {view}, SnapshotSelf, [](const Row&) { return true; }))
    ereport(NOTICE, (errmsg("materialized view \"%s\" is not enabled", get_rel_name(view))));
  if (is_live(view, SnapshotSelf)) live::retire(view);
  delete_rows(store().enabled_views, view);
  delete_state(view);
  CommandCounterIncrement();
  drop_needless_triggers();
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_fold_view) {
  const Oid view = own_view_argument(fcinfo, "fold_view");
  if (!is_live(view, SnapshotSelf)) {
    ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                    errmsg("materialized view \"%s\" is not live", get_rel_name(view)),
                    errhint("Enable it with live => true, or use REFRESH MATERIALIZED VIEW.")));
  }
  if (const char* reason = live::fold(view))
    ereport(WARNING, (errmsg("materialized view \"%s\" was not folded: %s", get_rel_name(view), reason)));
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_backlog) { PG_RETURN_INT64(count_backlog(PG_GETARG_OID(0), GetActiveSnapshot(), PG_INT64_MAX)); }

SQL_FUNCTION(optimizer_is_usable) {
  PG_RETURN_BOOL(why_no_view_is_usable() == nullptr &&
                 why_stale(PG_GETARG_OID(0), GetActiveSnapshot(), PG_GETARG_BOOL(1)) == nullptr);
}

SQL_FUNCTION(optimizer_why_stale) {
  const char* reason = why_stale(PG_GETARG_OID(0), GetActiveSnapshot(), false);
  if (reason == nullptr) PG_RETURN_NULL();
  return to_datum(reason);
}

}  // namespace pg
