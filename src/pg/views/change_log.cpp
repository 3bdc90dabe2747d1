#include "pg/views/change_log.h"

extern "C" {
#include "access/xact.h"
#include "lib/stringinfo.h"
#include "storage/lmgr.h"
}

namespace pg {
namespace {

std::uint64_t generation = 0;

IndexedTable change_log() { return store_for_writers().table_changes; }

Stamp stamp_of(const Row& row) { return {DatumGetUInt64(row[2]), DatumGetUInt64(row[3])}; }

}  // namespace

// The log is read under SnapshotSelf. The transaction's own snapshot would cause serialization failures and take
// predicate locks.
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

void start_generation() { ++generation; }

Span<Stamp> record_stamps(Span<Oid> tables, Snapshot snapshot) {
  start_generation();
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
  // Seeing fewer stamps than were recorded means that somebody has emptied the log, so it proves nothing.
  return std::ranges::none_of(tables, has_changed) && seen == recorded.size();
}

bool sees_own_write(Span<Stamp> recorded, Span<Oid> tables, Snapshot snapshot) {
  const std::uint64_t own = U64FromFullTransactionId(GetTopFullTransactionIdIfAny());
  const auto is_own = [&](const Row& row) {
    return stamp_of(row).transaction == own && !ir::contains(recorded, stamp_of(row));
  };
  return own != 0 &&
         std::ranges::any_of(tables, [&](Oid table) { return any_row(change_log(), {table}, snapshot, is_own); });
}

}  // namespace pg
