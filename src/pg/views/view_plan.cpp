#include "pg/views/view_plan.h"

#include "pg/catalog/constraint_reliance.h"
#include "pg/compat/permissions.h"
#include "pg/support/attachment.h"
#include "pg/views/freshness.h"
#include "pg/views/log_triggers.h"

extern "C" {
#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/pg_index.h"
#include "pgtime.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// The positions in the list that attach_view_plan stores as Attachment::view_plan.
enum Part : std::uint8_t { plan_part, uses_part, functions_part, one_row_part, indexes_part, time_zone_part };

bool is_valid_index(Oid index) {
  HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
  if (tuple == nullptr) return false;
  const bool is_valid = as<FormData_pg_index>(GETSTRUCT(tuple))->indisvalid;
  ReleaseSysCache(tuple);
  return is_valid;
}

bool all_of(const List* ids, bool (*test)(Oid)) {
  for (int i = 0; i < list_length(ids); ++i) {
    if (!test(list_nth_oid(ids, i))) return false;
  }
  return true;
}

bool may_read_all_columns(const ViewState& view) {
  return std::ranges::all_of(view.signature.tables(), [](const auto& table) {
    return pg_class_aclcheck(table.id, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
  });
}

}  // namespace

List* valid_indexes_of(Oid view) {
  Relation relation = relation_open(view, NoLock);
  const List* all = RelationGetIndexList(relation);
  relation_close(relation, NoLock);
  List* valid = NIL;
  for (int i = 0; i < list_length(all); ++i) {
    if (is_valid_index(list_nth_oid(all, i))) valid = lappend_oid(valid, list_nth_oid(all, i));
  }
  return valid;
}

void attach_view_plan(PlannedStmt* statement, const ViewPlan& views) {
  List* parts =
      list_make5(views.plan, pack_node(views.uses), views.functions, makeBoolean(views.returns_one_row), views.indexes);
  attach(statement, Attachment::view_plan, lappend(parts, makeString(pstrdup(views.time_zone))));
  statement->relationOids = list_concat_unique_oid(statement->relationOids, views.plan->relationOids);
  statement->invalItems = list_concat(statement->invalItems, views.plan->invalItems);
  statement->transientPlan |= views.plan->transientPlan;
  statement->dependsOnRole |= views.plan->dependsOnRole;
}

std::optional<ViewPlan> attached_view_plan(const PlannedStmt* statement) {
  const List* parts = attached(statement, Attachment::view_plan);
  if (parts == NIL) return std::nullopt;
  return ViewPlan{nth<PlannedStmt>(parts, plan_part),     packed_in<ViewUse>(nth<Node>(parts, uses_part)),
                  nth<List>(parts, indexes_part),         nth<List>(parts, functions_part),
                  boolVal(list_nth(parts, one_row_part)), strVal(list_nth(parts, time_zone_part))};
}

// The views have been unlocked since the plan was made and may have changed in any way, so everything is checked again.
const char* why_unusable(const ViewPlan& views, Snapshot snapshot, bool may_lag, BorrowedLocks& locks) {
  constexpr const char* is_locked = "another transaction has locked it";
  constexpr const char* has_changed = "the plan was made under other conditions";
  if (const char* reason = why_no_view_is_usable()) return reason;
  if (!try_lock_store(locks)) return is_locked;
  for (const ViewUse& use : views.uses) {
    if (!locks.try_lock_with_indexes(use.view) || (use.is_live && !try_lock_live_store(locks))) return is_locked;
    const auto state = find_state(use.view, snapshot);
    if (!state || static_cast<std::uint32_t>(state->fingerprint) != use.fingerprint || state->is_live() != use.is_live)
      return has_changed;
    if (const char* reason = why_stale(*state, snapshot, may_lag && use.may_lag)) return reason;
    if (use.has_remainder && !may_read_all_columns(*state))
      return "the user may not read all the columns of its tables";
    if (use.is_live && has_unlogged_writes(state->sources.relations))
      return "an enclosing statement writes to its tables";
  }
  const bool holds =
      (views.time_zone[0] == '\0' || strcmp(views.time_zone, pg_get_timezone_name(session_timezone)) == 0) &&
      all_of(views.indexes, is_valid_index) && all_of(views.functions, compat::may_execute) &&
      reliances_hold(views.plan, snapshot);
  return holds ? nullptr : has_changed;
}

}  // namespace pg
