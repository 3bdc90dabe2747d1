#include "pg/views/eligibility.h"

#include "pg/control/settings.h"
#include "pg/support/effects.h"
#include "pg/views/freshness.h"
#include "pg/views/refresh.h"

extern "C" {
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"
}

namespace pg {
namespace {

bool is_volatile_check(const Row& constraint) {
  const Datum check = constraint[Anum_pg_constraint_conbin];
  return check != 0 && contain_volatile_functions(static_cast<Node*>(stringToNode(TextDatumGetCString(check))));
}

bool target_runs_statements(const Query* query) {
  if (query->resultRelation == 0) return false;
  const auto is_users = [](const Row& row) {
    const auto& trigger = row.form<FormData_pg_trigger>();
    return !trigger.tgisinternal && trigger.tgfoid != store().track_change && TRIGGER_FOR_INSERT(trigger.tgtype);
  };
  const List* tables = find_all_inheritors(rt_fetch(query->resultRelation, query->rtable)->relid, NoLock, nullptr);
  for (int i = 0; i < list_length(tables); ++i) {
    if (any_row({TriggerRelationId, TriggerRelidNameIndexId}, {list_nth_oid(tables, i)}, nullptr, is_users))
      return true;
    if (any_row({ConstraintRelationId, ConstraintRelidTypidNameIndexId}, {list_nth_oid(tables, i)}, nullptr,
                &is_volatile_check))
      return true;
  }
  return false;
}

}  // namespace

const char* why_views_are_off() {
  if (const char* reason = why_no_view_is_usable()) return reason;
  if (!ActiveSnapshotSet()) return "the statement is planned without a snapshot";
  // Maintenance commands read the tables. REFRESH is one of them, and users run it to be sure that a view is correct.
  if (InSecurityRestrictedOperation() && !OidIsValid(view_refreshed_from_views()))
    return "the statement is part of a maintenance command";
  return nullptr;
}

// A connection cannot refresh, alter or drop a view that it is still reading. So views are not used where other
// statements may run before this one ends: in a cursor, or around a volatile function or a trigger.
const char* why_views_are_off(const Request& request) {
  if (const char* reason = why_views_are_off()) return reason;
  if ((request.cursor_options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL)) != 0) return "the statement is a cursor";
  if (!is_read_or_plain_insert(request.query)) return "the statement changes or locks rows";
  if (contain_volatile_functions_not_nextval(as_node(request.query))) return "the statement calls a volatile function";
  return target_runs_statements(request.query) ? "the statement fires a trigger or a volatile CHECK" : nullptr;
}

}  // namespace pg
