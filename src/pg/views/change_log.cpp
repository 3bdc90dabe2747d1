#include "pg/views/change_log.h"

extern "C" {
#include "access/tableam.h"
#include "access/xact.h"
#include "lib/stringinfo.h"
#include "storage/lmgr.h"
}

namespace pg {
namespace {

std::uint64_t generation = 0;

Stamp stamp_of(const Row& row) { return {DatumGetUInt64(row[2]), DatumGetUInt64(row[3])}; }

bool try_to_lock(const Row& row) {
  TupleTableSlot* slot = table_slot_create(row.relation, nullptr);
  TM_FailureData failure;
  const TM_Result result =
      table_tuple_lock(row.relation, &row.tuple->t_self, SnapshotSelf, slot, GetCurrentCommandId(true),
                       LockTupleNoKeyExclusive, LockWaitSkip, 0, &failure);
  ExecDropSingleTupleTableSlot(slot);
  return result == TM_Ok;
}

}  // namespace

// The transaction's own snapshot would bring serialization failures and predicate locks with it.
void stamp_table(Oid table) {
  const IndexedTable log = change_log();
  const Stamp own{U64FromFullTransactionId(GetTopFullTransactionId()), generation};
  const auto values = {ObjectIdGetDatum(table), UInt64GetDatum(own.transaction), UInt64GetDatum(own.generation)};
  LockRelationOid(log.table, RowExclusiveLock);
  const bool is_stamped = any_row(log, {table}, SnapshotSelf, [&](const Row& row) {
    if (stamp_of(row) == own) return true;
    if (!try_to_lock(row)) return false;
    write_row(log.table, values, &row);
    return true;
  });
  if (!is_stamped) write_row(log.table, values);
}

Span<Stamp> record_stamps(Span<Oid> tables, Snapshot snapshot) {
  ++generation;
  StringInfo bytes = makeStringInfo();
  for (const Oid table : tables) {
    each_row(change_log(), {table}, snapshot, [&](const Row& row) {
      const Stamp stamp = stamp_of(row);
      appendBinaryStringInfo(bytes, reinterpret_cast<const char*>(&stamp), sizeof stamp);
    });
  }
  return {reinterpret_cast<const Stamp*>(bytes->data), bytes->len / sizeof(Stamp)};
}

bool sees_only(Span<Stamp> recorded, Span<Oid> tables, Snapshot snapshot) {
  std::size_t seen = 0;
  const auto is_new = [&](const Row& row) {
    ++seen;
    return !ir::contains(recorded, stamp_of(row));
  };
  const auto has_changed = [&](Oid table) { return any_row(change_log(), {table}, snapshot, is_new); };
  // Fewer stamps mean that somebody has emptied the log.
  return std::ranges::none_of(tables, has_changed) && seen == recorded.size();
}

}  // namespace pg
