// The trigger and event-trigger functions that track changes to the tables of enabled views. They are declared in
// sql/extension/views.sql. Calling one loads the library, so tracking works in every connection.
#include "pg/live/folder.h"
#include "pg/live/tracking.h"
#include "pg/sql/function.h"
#include "pg/views/enabled.h"
#include "pg/views/log_triggers.h"
#include "pg/views/refresh.h"
#include "pg/views/state.h"
#include "pg/views/triggers.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_subscription_rel.h"
#include "commands/event_trigger.h"
#include "commands/trigger.h"
#include "storage/bufmgr.h"
}

namespace pg {
namespace {

// Returns the parse tree of the command that fired an event trigger. Returns null while the extension awaits an
// upgrade, so that the trigger does nothing instead of making DDL fail.
Node* command_of(FunctionCallInfo fcinfo) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) elog(ERROR, "not called by an event trigger");
  return find_store() != nullptr ? as<EventTriggerData>(fcinfo->context)->parsetree : nullptr;
}

Oid refreshed_view(FunctionCallInfo fcinfo) {
  Node* command = command_of(fcinfo);
  if (command == nullptr || !IsA(command, RefreshMatViewStmt)) return InvalidOid;
  return RangeVarGetRelid(as<RefreshMatViewStmt>(command)->relation, NoLock, true);
}

// Returns the table that this transaction has just created, if it has no rows and no children. Another event trigger
// may have added some, and `IF NOT EXISTS` may have found an older table.
Oid created_table(Node* command) {
  if (!IsA(command, CreateStmt)) return InvalidOid;
  Relation table = relation_openrv_extended(as<CreateStmt>(command)->relation, AccessShareLock, true);
  if (table == nullptr) return InvalidOid;
  const bool is_empty = !table->rd_rel->relhassubclass &&
                        (!RELKIND_HAS_STORAGE(table->rd_rel->relkind) || RelationGetNumberOfBlocks(table) == 0);
  const Oid created =
      table->rd_createSubid != InvalidSubTransactionId && is_empty ? RelationGetRelid(table) : InvalidOid;
  relation_close(table, AccessShareLock);
  return created;
}

bool may_change_tracking(const AlterTableCmd* step) {
  return ir::contains(Span<AlterTableType>{AT_AttachPartition, AT_DetachPartition, AT_DetachPartitionFinalize,
                                           AT_AddInherit, AT_DropInherit, AT_EnableTrig, AT_EnableTrigAll,
                                           AT_EnableTrigUser, AT_SetLogged, AT_DisableRowSecurity},
                      step->subtype);
}

bool may_change_tracking(Node* command) {
  if (command == nullptr) return false;
  if (IsA(command, CreateStmt)) return as<CreateStmt>(command)->inhRelations != NIL;
  if (IsA(command, ViewStmt)) return as<ViewStmt>(command)->replace;
  if (!IsA(command, AlterTableStmt)) return false;
  for (const AlterTableCmd* step : each<AlterTableCmd>(as<AlterTableStmt>(command)->cmds)) {
    if (may_change_tracking(step)) return true;
  }
  return false;
}

bool adds_parent(Node* command) {
  if (command == nullptr || !IsA(command, AlterTableStmt)) return false;
  for (const AlterTableCmd* step : each<AlterTableCmd>(as<AlterTableStmt>(command)->cmds)) {
    if (step->subtype == AT_AttachPartition || step->subtype == AT_AddInherit) return true;
  }
  return false;
}

// Returns the Oids in one column of our table that refer to relations that no longer exist.
List* dropped_relations(IndexedTable table, int column = 1) {
  List* dropped = NIL;
  each_row(table, {}, SnapshotSelf, [&](const Row& row) {
    const Oid relation = DatumGetObjectId(row[column]);
    if (OidIsValid(relation) && get_rel_relkind(relation) == '\0') dropped = list_append_unique_oid(dropped, relation);
  });
  return dropped;
}

}  // namespace

SQL_FUNCTION(optimizer_track_change) {
  if (!CALLED_AS_TRIGGER(fcinfo)) elog(ERROR, "not called by a trigger");
  const auto* trigger = as<TriggerData>(fcinfo->context);
  if (!TRIGGER_FIRED_FOR_STATEMENT(trigger->tg_event)) elog(ERROR, "not called by a statement trigger");
  stamp_table(RelationGetRelid(trigger->tg_relation));
  return PointerGetDatum(nullptr);
}

// Only an internal trigger is ours. Another could name any view.
SQL_FUNCTION(optimizer_log_change) {
  if (!CALLED_AS_TRIGGER(fcinfo) || !as<TriggerData>(fcinfo->context)->tg_trigger->tgisinternal)
    ereport(ERROR, (errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED), errmsg("not called by a live view's trigger")));
  log_write(*as<TriggerData>(fcinfo->context), *fcinfo->flinfo);
  live::request_folding();
  return PointerGetDatum(nullptr);
}

SQL_FUNCTION(optimizer_begin_refresh) {
  start_generation();
  if (const Oid view = refreshed_view(fcinfo); OidIsValid(view)) begin_refresh(view);
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_note_refresh) {
  const Oid view = refreshed_view(fcinfo);
  if (!OidIsValid(view)) PG_RETURN_VOID();
  adopt_restored_views();
  if (is_live(view, SnapshotSelf)) {
    live::record_live_refresh(view);
  } else if (const auto refresh = describe_refresh(view)) {
    record_refresh(*refresh);
  }
  PG_RETURN_VOID();
}

// Gives restored rows of `enabled_views` their Oids. Fires after rows are loaded into that table, and after a
// materialized view is created.
SQL_FUNCTION(optimizer_adopt_restored_views) {
  if (find_store() != nullptr)
    adopt_after(CALLED_AS_TRIGGER(fcinfo) ? RestoreStep::loading_rows : RestoreStep::creating_view);
  return PointerGetDatum(nullptr);
}

// After DDL that changes which tables a view reads, adds and drops triggers to match. A new partition must have its
// trigger before the next refresh takes its snapshot. Only views with a row in `view_states` count, so no trigger is
// added while a restore is still creating its own.
SQL_FUNCTION(optimizer_follow_tables) {
  if (adds_parent(command_of(fcinfo))) stamp_new_children();
  if (!may_change_tracking(command_of(fcinfo))) PG_RETURN_VOID();
  List* views = NIL;
  each_row(store().view_states, {}, SnapshotSelf,
           [&](const Row& row) { views = lappend_oid(views, DatumGetObjectId(row[1])); });
  for (int i = 0; i < list_length(views); ++i) {
    const Oid view = list_nth_oid(views, i);
    const Sources sources = find_sources(view);
    if (why_beyond_owner(view, sources) != nullptr) continue;
    if (!is_live(view, SnapshotSelf)) {
      add_triggers(sources, false);
    } else if (const Oid child = created_table(command_of(fcinfo)); ir::contains(sources.relations, child)) {
      live::adopt_new_child(view, child);
    }
  }
  if (views != NIL) drop_needless_triggers();
  PG_RETURN_VOID();
}

// After CREATE or ALTER SUBSCRIPTION, stamps every tracked table that a subscription writes to. A subscription that is
// created and dropped between two queries would otherwise leave no trace in the fingerprint.
SQL_FUNCTION(optimizer_note_subscription) {
  if (command_of(fcinfo) == nullptr) PG_RETURN_VOID();
  each_row({SubscriptionRelRelationId, SubscriptionRelSrrelidSrsubidIndexId}, {}, nullptr, [](const Row& row) {
    const Oid table = row.form<FormData_pg_subscription_rel>().srrelid;
    if (why_unwatched(table) == nullptr) stamp_table(table);
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_forget_dropped) {
  if (command_of(fcinfo) == nullptr) PG_RETURN_VOID();
  const Store tables = store();
  const List* views = dropped_relations(tables.enabled_views, id_column);
  for (int i = 0; i < list_length(views); ++i) {
    if (is_live(list_nth_oid(views, i), SnapshotSelf)) live::retire(list_nth_oid(views, i));
    delete_state(list_nth_oid(views, i));
    delete_rows(tables.enabled_views, list_nth_oid(views, i));
  }
  for (const IndexedTable table : {tables.tiles, tables.table_changes}) {
    const List* dropped = dropped_relations(table);
    for (int i = 0; i < list_length(dropped); ++i) delete_rows(table, list_nth_oid(dropped, i));
  }
  CommandCounterIncrement();
  if (views != NIL) drop_needless_triggers();
  PG_RETURN_VOID();
}

}  // namespace pg
