#include "pg/support/rows.h"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/pg_class.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
}

namespace pg {

Datum Row::operator[](int attribute) const {
  bool is_null = false;
  const Datum value = heap_getattr(tuple, attribute, RelationGetDescr(relation), &is_null);
  return is_null ? 0 : value;
}

bool any_row(IndexedTable source, std::initializer_list<Oid> keys, Snapshot snapshot,
             FunctionRef<bool(const Row&)> test) {
  Relation table = try_table_open(source.table, AccessShareLock);
  if (table == nullptr) return false;  // The extension has just been dropped.
  Relation index = index_open(source.index, AccessShareLock);
  ScanKeyData scan_keys[2];
  int count = 0;
  for (const Oid key : keys) {
    ScanKeyInit(&scan_keys[count], index->rd_index->indkey.values[count], BTEqualStrategyNumber, F_OIDEQ,
                ObjectIdGetDatum(key));
    ++count;
  }
  SysScanDesc scan = systable_beginscan_ordered(table, index, snapshot, count, scan_keys);
  bool found = false;
  while (HeapTuple tuple = found ? nullptr : systable_getnext_ordered(scan, BackwardScanDirection)) {
    CHECK_FOR_INTERRUPTS();
    found = test({table, tuple});
  }
  systable_endscan_ordered(scan);
  index_close(index, AccessShareLock);
  table_close(table, AccessShareLock);
  return found;
}

void each_row(IndexedTable source, std::initializer_list<Oid> keys, Snapshot snapshot,
              FunctionRef<void(const Row&)> visit) {
  any_row(source, keys, snapshot, [&](const Row& row) {
    visit(row);
    return false;
  });
}

void write_row(Oid table, std::initializer_list<Datum> values, const Row* old) {
  Relation relation = table_open(table, RowExclusiveLock);
  const TupleDesc columns = RelationGetDescr(relation);
  if (static_cast<std::size_t>(columns->natts) != values.size())
    elog(ERROR, "table \"%s\" is of another version of the optimizer", RelationGetRelationName(relation));
  bool* nulls = new_array<bool>(values.size());
  for (int i = 0; i < columns->natts; ++i) nulls[i] = !TupleDescAttr(columns, i)->attbyval && values.begin()[i] == 0;
  HeapTuple tuple = heap_form_tuple(columns, const_cast<Datum*>(values.begin()), nulls);
  if (old != nullptr) {
    CatalogTupleUpdate(relation, &old->tuple->t_self, tuple);
  } else {
    CatalogTupleInsert(relation, tuple);
  }
  table_close(relation, NoLock);
}

void put_row(IndexedTable target, Oid key, std::initializer_list<Datum> values) {
  const bool replaced = any_row(target, {key}, SnapshotSelf, [&](const Row& old) {
    write_row(target.table, values, &old);
    return true;
  });
  if (!replaced) write_row(target.table, values);
}

bool try_to_lock(const Row& row) {
  TupleTableSlot* slot = table_slot_create(row.relation, nullptr);
  TM_FailureData failure;
  const TM_Result result =
      table_tuple_lock(row.relation, &row.tuple->t_self, SnapshotSelf, slot, GetCurrentCommandId(true),
                       LockTupleNoKeyExclusive, LockWaitSkip, 0, &failure);
  ExecDropSingleTupleTableSlot(slot);
  return result == TM_Ok;
}

void delete_row(const Row& row) {
  LockRelationOid(RelationGetRelid(row.relation), RowExclusiveLock);
  CatalogTupleDelete(row.relation, &row.tuple->t_self);
}

void delete_rows(IndexedTable target, Oid key) {
  each_row(target, {key}, SnapshotSelf, [](const Row& row) { delete_row(row); });
}

void with_latest_snapshot(FunctionRef<void(Snapshot)> use) {
  InvalidateCatalogSnapshot();
  Snapshot snapshot = RegisterSnapshot(GetCatalogSnapshot(RelationRelationId));
  use(snapshot);
  UnregisterSnapshot(snapshot);
}

}  // namespace pg
