#include "pg/views/keyed_table.h"

#include "pg/compat/writes.h"

extern "C" {
#include "access/detoast.h"
#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
}

namespace pg {

KeyedTable::KeyedTable(IndexedTable source, Oid view, LOCKMODE lock)
    : view_(view), lock_(lock), table_(table_open(source.table, lock)), index_(index_open(source.index, lock)) {}

// A writer keeps its locks until its transaction ends.
void KeyedTable::close() const {
  const LOCKMODE released = lock_ == AccessShareLock ? lock_ : NoLock;
  index_close(index_, released);
  table_close(table_, released);
}

bool KeyedTable::any_row(int64 first, int64 last, Snapshot snapshot, FunctionRef<bool(const Row&)> test) const {
  ScanKeyData keys[3];
  ScanKeyInit(&keys[0], 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(view_));
  ScanKeyInit(&keys[1], 2, BTGreaterEqualStrategyNumber, F_INT8GE, Int64GetDatum(first));
  ScanKeyInit(&keys[2], 2, BTLessEqualStrategyNumber, F_INT8LE, Int64GetDatum(last));
  SysScanDesc scan = systable_beginscan_ordered(table_, index_, snapshot, std::size(keys), keys);
  bool found = false;
  while (HeapTuple tuple = found ? nullptr : systable_getnext_ordered(scan, ForwardScanDirection)) {
    CHECK_FOR_INTERRUPTS();
    found = test({table_, tuple});
  }
  systable_endscan_ordered(scan);
  return found;
}

HeapTuple KeyedTable::form(int64 key, std::initializer_list<Datum> rest) const {
  constexpr int most_columns = 8;
  const TupleDesc columns = RelationGetDescr(table_);
  if (static_cast<std::size_t>(columns->natts) != rest.size() + 2 || columns->natts > most_columns)
    elog(ERROR, "table \"%s\" is of another version of the optimizer", RelationGetRelationName(table_));
  Datum values[most_columns] = {ObjectIdGetDatum(view_), Int64GetDatum(key)};
  bool nulls[most_columns];
  std::ranges::copy(rest, values + 2);
  for (int i = 0; i < columns->natts; ++i) nulls[i] = !TupleDescAttr(columns, i)->attbyval && values[i] == 0;
  return heap_form_tuple(columns, values, nulls);
}

void KeyedTable::add_to_index(HeapTuple tuple, int64 key) const {
  Datum values[] = {ObjectIdGetDatum(view_), Int64GetDatum(key)};
  bool nulls[] = {false, false};
  // A B-tree does not read the IndexInfo.
  index_insert(index_, values, nulls, &tuple->t_self, table_, UNIQUE_CHECK_NO, false, nullptr);
}

void KeyedTable::insert(int64 key, std::initializer_list<Datum> rest, CommandId command) const {
  HeapTuple tuple = form(key, rest);
  heap_insert(table_, tuple, command, 0, nullptr);
  add_to_index(tuple, key);
  heap_freetuple(tuple);
}

void KeyedTable::update(ItemPointerData address, int64 key, std::initializer_list<Datum> rest) const {
  HeapTuple tuple = form(key, rest);
  compat::update_heap_tuple(table_, &address, tuple);
  if (!HeapTupleIsHeapOnly(tuple)) add_to_index(tuple, key);
  heap_freetuple(tuple);
}

void KeyedTable::remove(ItemPointerData address) const { simple_heap_delete(table_, &address); }

void KeyedTable::remove_all(Snapshot snapshot) const {
  any_row(PG_INT64_MIN, PG_INT64_MAX, snapshot, [&](const Row& row) {
    remove(row.tuple->t_self);
    return false;
  });
}

// The bytes begin with room for the header of a `bytea`, and then the number of values.
constexpr int packed_prefix = VARHDRSZ + sizeof(int32);

Packer::Packer() {
  initStringInfo(&bytes_);
  memset(bytes_.data, 0, packed_prefix);
  bytes_.len = packed_prefix;
}

void Packer::add(NullableDatum value, bool by_value, int length) {
  // A value that is stored out of line would vanish with its row.
  if (!value.isnull && length == -1 && VARATT_IS_EXTERNAL(DatumGetPointer(value.value)))
    value.value = PointerGetDatum(detoast_external_attr(reinterpret_cast<varlena*>(DatumGetPointer(value.value))));
  enlargeStringInfo(&bytes_, static_cast<int>(datumEstimateSpace(value.value, value.isnull, by_value, length)));
  char* end = bytes_.data + bytes_.len;
  datumSerialize(value.value, value.isnull, by_value, length, &end);
  bytes_.len = static_cast<int>(end - bytes_.data);
  ++*reinterpret_cast<int32*>(bytes_.data + VARHDRSZ);
}

Datum Packer::finish() {
  SET_VARSIZE(bytes_.data, bytes_.len);
  return PointerGetDatum(bytes_.data);
}

std::span<NullableDatum> unpack_values(Datum packed) {
  bytea* bytes = DatumGetByteaPP(packed);
  char* next = VARDATA_ANY(bytes);
  int32 count = 0;
  memcpy(&count, next, sizeof count);
  next += sizeof count;
  const std::span values(new_array<NullableDatum>(count), count);
  for (NullableDatum& value : values) value.value = datumRestore(&next, &value.isnull);
  return values;
}

}  // namespace pg
