#include "pg/views/triggers.h"

#include "pg/views/change_log.h"
#include "pg/views/enabled.h"
#include "pg/views/store.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "commands/comment.h"
#include "commands/trigger.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
}

namespace pg {
namespace {

constexpr int16 every_write = TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE | TRIGGER_TYPE_TRUNCATE;

struct FoundTrigger {
  Oid id = InvalidOid;
  const char* name = "optimizer_track_change";
  bool always_fires = false;
  bool is_disabled = false;
  bool is_new = false;  // The current transaction created or changed the trigger.
};

FoundTrigger find_trigger(Oid table) {
  FoundTrigger found;
  any_row({TriggerRelationId, TriggerRelidNameIndexId}, {table}, nullptr, [&](const Row& row) {
    const auto& trigger = row.form<FormData_pg_trigger>();
    if (trigger.tgfoid != store().track_change) return false;
    found = {trigger.oid, pstrdup(NameStr(trigger.tgname)),
             trigger.tgenabled == TRIGGER_FIRES_ALWAYS && trigger.tgtype == (TRIGGER_TYPE_BEFORE | every_write) &&
                 trigger.tgattr.dim1 == 0 && row[Anum_pg_trigger_tgqual] == 0,
             trigger.tgenabled == TRIGGER_DISABLED,
             TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row.tuple->t_data))};
    return found.always_fires;
  });
  return found;
}

// Creates the trigger, or replaces `old`. It fires BEFORE the statement, so that anything that sees the statement's
// first row also sees its stamp.
void create_trigger(Oid table, const FoundTrigger& old) {
  CreateTrigStmt* statement = makeNode(CreateTrigStmt);
  statement->trigname = pstrdup(old.name);
  statement->replace = OidIsValid(old.id);
  statement->timing = TRIGGER_TYPE_BEFORE;
  statement->events = every_write;
  create_own_trigger(statement, table, store().track_change, /*is_internal=*/false);
}

List* watched_tables() {
  List* tables = NIL;
  each_trigger_of(store().track_change,
                  [&](const Row& row) { tables = lappend_oid(tables, row.form<FormData_pg_trigger>().tgrelid); });
  return tables;
}

}  // namespace

void create_own_trigger(CreateTrigStmt* statement, Oid table, Oid function, bool is_internal) {
  const ObjectAddress trigger =
      CreateTriggerFiringOn(statement, nullptr, table, InvalidOid, InvalidOid, InvalidOid, function, InvalidOid,
                            nullptr, is_internal, false, TRIGGER_FIRES_ALWAYS);
  // Record the same dependency as DEPENDS ON EXTENSION, so that DROP EXTENSION removes the trigger without CASCADE, in
  // a restored database too.
  const ObjectAddress extension{ExtensionRelationId, store().extension, 0};
  recordDependencyOn(&trigger, &extension, DEPENDENCY_AUTO_EXTENSION);
  CommandCounterIncrement();
}

// Removes a trigger by deleting its catalog rows. DROP TRIGGER would take a lock that blocks and waits for the table's
// readers, and only writers need to be excluded.
void drop_trigger(Oid table, Oid id) {
  deleteDependencyRecordsFor(TriggerRelationId, id, false);
  DeleteComments(id, TriggerRelationId, 0);
  delete_rows({TriggerRelationId, TriggerOidIndexId}, id);
  CacheInvalidateRelcacheByRelid(table);
  CommandCounterIncrement();
}

void each_trigger_of(Oid function, FunctionRef<void(const Row&)> visit) {
  each_row({DependRelationId, DependReferenceIndexId}, {ProcedureRelationId, function}, nullptr, [&](const Row& link) {
    if (link.form<FormData_pg_depend>().classid == TriggerRelationId)
      each_row({TriggerRelationId, TriggerOidIndexId}, {link.form<FormData_pg_depend>().objid}, nullptr, visit);
  });
}

// A writer is always granted its own lock again. Any other mode could be refused because someone waits for the table.
bool is_being_written(Oid table) {
  if (!ConditionalLockRelationOid(table, RowExclusiveLock)) return false;
  Relation relation = try_relation_open(table, NoLock);
  UnlockRelationOid(table, RowExclusiveLock);
  if (relation == nullptr) return false;
  const bool is_written = CheckRelationLockedByMe(relation, RowExclusiveLock, false) &&
                          (relation->rd_refcnt > 1 || DatumGetInt32(OidFunctionCall0(F_PG_TRIGGER_DEPTH)) > 0);
  relation_close(relation, NoLock);
  return is_written;
}

const char* why_unwatched(Oid table) {
  const FoundTrigger trigger = find_trigger(table);
  if (!trigger.always_fires)
    return psprintf("the trigger on \"%s\" is missing or disabled: enable the view again", get_rel_name(table));
  // A transaction snapshot sees a trigger that its own transaction created, but not the writes that creating it had to
  // wait for.
  if (trigger.is_new && IsolationUsesXactSnapshot())
    return psprintf("the trigger on \"%s\" is newer than the snapshot of its refresh", get_rel_name(table));
  return nullptr;
}

void add_triggers(const Sources& sources, bool revive) {
  const auto is_settled = [&](const FoundTrigger& t) { return t.always_fires || (t.is_disabled && !revive); };
  for (const Oid table : sources.relations) {
    if (!is_table(table) || is_settled(find_trigger(table)) || why_untrackable(table) != nullptr) continue;
    LockRelationOid(table, ShareRowExclusiveLock);
    const FoundTrigger trigger = find_trigger(table);
    if (is_table(table) && !is_settled(trigger)) create_trigger(table, trigger);
  }
}

void stamp_new_children() {
  const List* tables = watched_tables();
  const auto is_new = [](const Row& link) {
    return TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(link.tuple->t_data));
  };
  for (int i = 0; i < list_length(tables); ++i) {
    if (any_row({InheritsRelationId, InheritsRelidSeqnoIndexId}, {list_nth_oid(tables, i)}, nullptr, is_new))
      stamp_table(list_nth_oid(tables, i));
  }
}

void drop_needless_triggers() {
  List* needless = watched_tables();
  const List* views = enabled_views(SnapshotSelf);
  for (int i = 0; needless != NIL && i < list_length(views); ++i) {
    if (is_live(list_nth_oid(views, i), SnapshotSelf)) continue;
    for (const Oid table : find_sources(list_nth_oid(views, i)).relations) needless = list_delete_oid(needless, table);
  }
  for (int i = 0; i < list_length(needless); ++i) {
    const Oid table = list_nth_oid(needless, i);
    LockRelationOid(table, ShareRowExclusiveLock);
    if (const Oid trigger = find_trigger(table).id; OidIsValid(trigger)) drop_trigger(table, trigger);
    delete_rows(store().table_changes, table);
  }
}

}  // namespace pg
