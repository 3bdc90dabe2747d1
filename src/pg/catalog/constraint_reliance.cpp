#include "pg/catalog/constraint_reliance.h"

#include "pg/compat/relations.h"
#include "pg/support/attachment.h"
#include "pg/support/rows.h"

extern "C" {
#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// The positions in the list that attach_reliances stores as Attachment::constraints.
enum Part : std::uint8_t { reliances_part, query_part, options_part, is_custom_part, other_plan_part };

// Whether the current transaction created the table. No other transaction can then have deleted any of its rows.
bool is_own_table(const Reliance& reliance) {
  Relation relation = reliance.is_partitioned ? nullptr : RelationIdGetRelation(reliance.table);
  if (relation == nullptr) return false;
  const bool is_own = relation->rd_createSubid != InvalidSubTransactionId;
  RelationClose(relation);
  return is_own;
}

// Whether the current transaction may have written to the table, judging by its locks. A write straight to a partition
// does not lock the parent, so for a partitioned table any write counts.
bool may_have_written(const Reliance& reliance) {
  return TransactionIdIsValid(GetTopTransactionIdIfAny()) &&
         (reliance.is_partitioned || CheckRelationOidLockedByMe(reliance.table, RowExclusiveLock, true));
}

bool holds(const Reliance& reliance, Snapshot snapshot) {
  if (!TransactionIdIsValid(reliance.changed_by))
    return !IsolationUsesXactSnapshot() || !may_have_written(reliance) || is_own_table(reliance);
  if (snapshot == nullptr || TransactionIdPrecedes(reliance.changed_by, snapshot->xmin)) return true;
  if (!TransactionIdIsCurrentTransactionId(reliance.changed_by))
    return !XidInMVCCSnapshot(reliance.changed_by, snapshot);
  // The current transaction changed the constraint. It was validated against the latest rows, which only the fresh
  // snapshot of a later statement is sure to see.
  return (!IsolationUsesXactSnapshot() && snapshot->curcid >= reliance.planned_at) || is_own_table(reliance);
}

// Collects the transactions that wrote the catalog rows behind a table's constraints. Transactions that every snapshot
// already sees are left out.
class ChangeFinder {
 public:
  List* changes = NIL;  // Transaction ids, stored as Oids.

  void add_table(Relation relation) {
    const Oid table = RelationGetRelid(relation);
    const TupleConstr* constraints = RelationGetDescr(relation)->constr;
    for (int i = 0; constraints != nullptr && i < RelationGetNumberOfAttributes(relation); ++i) {
      if (TupleDescAttr(RelationGetDescr(relation), i)->attnotnull) add_cached(ATTNUM, table, i + 1);
    }
    const List* indexes = RelationGetIndexList(relation);
    for (int i = 0; i < list_length(indexes); ++i) add_unique_index(list_nth_oid(indexes, i));
    // CHECK constraints and foreign keys can be validated after they are added, which changes their row of
    // pg_constraint. Since 18 the same is true of NOT NULL.
    const bool has_valid_flags =
        relation->rd_rel->relchecks > 0 || relation->rd_rel->relhastriggers ||
        (compat::not_null_may_be_unvalidated && constraints != nullptr && constraints->has_not_null);
    if (!has_valid_flags) return;
    each_row({ConstraintRelationId, ConstraintRelidTypidNameIndexId}, {table}, nullptr,
             [&](const Row& row) { add(row.tuple); });
  }

  // Adds the writers of the descendants' pg_class rows. Attaching a partition and giving it a CHECK both change that
  // row.
  void add_descendants(Oid table) {
    const List* descendants = find_all_inheritors(table, NoLock, nullptr);
    for (int i = 1; i < list_length(descendants); ++i) add_cached(RELOID, list_nth_oid(descendants, i));
  }

 private:
  void add_unique_index(Oid index) {
    HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
    if (tuple == nullptr) return;
    if (as<FormData_pg_index>(GETSTRUCT(tuple))->indisunique) add(tuple);
    ReleaseSysCache(tuple);
  }

  void add_cached(SysCacheIdentifier cache, Oid key, int number = 0) {
    HeapTuple tuple = SearchSysCache(cache, ObjectIdGetDatum(key), Int16GetDatum(static_cast<int16>(number)), 0, 0);
    if (tuple == nullptr) return;
    add(tuple);
    ReleaseSysCache(tuple);
  }

  void add(HeapTuple row) {
    const TransactionId writer = HeapTupleHeaderGetXmin(row->t_data);
    if (!TransactionIdIsNormal(writer) || list_member_oid(changes, writer)) return;
    if (!GlobalVisCheckRemovableXid(nullptr, writer)) changes = lappend_oid(changes, writer);
  }
};

}  // namespace

Binding find_binding(Relation relation, bool with_descendants, Vec<Reliance>& reliances) {
  if (RelationUsesLocalBuffers(relation)) return Binding::all;
  const Snapshot snapshot = ActiveSnapshotSet() ? GetActiveSnapshot() : nullptr;
  const Reliance of_keys{RelationGetRelid(relation), InvalidTransactionId, GetCurrentCommandId(false),
                         relation->rd_rel->relkind == RELKIND_PARTITIONED_TABLE};
  ChangeFinder finder;
  finder.add_table(relation);
  if (with_descendants) finder.add_descendants(of_keys.table);
  Vec<Reliance> own(list_length(finder.changes), of_keys);
  for (std::size_t i = 0; i < own.size(); ++i) own[i].changed_by = list_nth_oid(finder.changes, static_cast<int>(i));
  if (!std::ranges::all_of(own, [&](const Reliance& reliance) { return holds(reliance, snapshot); }))
    return Binding::none;

  const bool keys_bind = holds(of_keys, snapshot);
  if (keys_bind && (relation->rd_rel->relhasindex || relation->rd_rel->relhastriggers)) own.push_back(of_keys);
  for (const Reliance& reliance : own) {
    if (!ir::contains(reliances, reliance)) reliances.push_back(reliance);
  }
  return keys_bind ? Binding::all : Binding::row_constraints;
}

void attach_reliances(PlannedStmt* statement, Span<Reliance> reliances, const Request& request) {
  if (reliances.empty()) return;
  attach(statement, Attachment::constraints,
         list_make5(pack_node(reliances), deep_copy(request.query), makeInteger(request.cursor_options),
                    makeBoolean(request.bound_params != nullptr && request.variant_class == 0), nullptr));
}

bool reliances_hold(const PlannedStmt* statement, Snapshot snapshot) {
  const List* parts = attached(statement, Attachment::constraints);
  return parts == NIL || std::ranges::all_of(packed_in<Reliance>(nth<Node>(parts, reliances_part)),
                                             [&](const Reliance& reliance) { return holds(reliance, snapshot); });
}

AttachedRequest attached_request(const PlannedStmt* statement) {
  const List* parts = attached(statement, Attachment::constraints);
  return {nth<Query>(parts, query_part), intVal(list_nth(parts, options_part)),
          boolVal(list_nth(parts, is_custom_part)), nth<PlannedStmt>(parts, other_plan_part)};
}

void keep_replacement(PlannedStmt* statement, const PlannedStmt* replacement) {
  List* parts = attached(statement, Attachment::constraints);
  MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(parts));
  lfirst(list_nth_cell(parts, other_plan_part)) = deep_copy(replacement);
  MemoryContextSwitchTo(caller);
}

}  // namespace pg
