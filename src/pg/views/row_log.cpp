#include "pg/views/row_log.h"

#include "pg/control/settings.h"
#include "pg/support/attachment.h"
#include "pg/views/store.h"

extern "C" {
#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "common/pg_prng.h"
#include "storage/lock.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

enum LogColumn : std::uint8_t { member_column = 3, relation_column, removed_column, added_column };
enum FoldColumn : std::uint8_t { time_column = 2, first_later_column, open_writers_column, layout_column };

// The key of a row that closes the log, whose `added` is the reason. Any other key is the id of a transaction.
constexpr int64 closing_key = 0;
// While a backlog of `max_backlog` builds up, it is counted about this often.
constexpr int counts_per_limit = 16;

enum class ViewLock : std::uint8_t { fold = 1, logging };

bool acquire(Oid view, ViewLock which, LOCKMODE mode, bool may_wait) {
  LOCKTAG tag;
  SET_LOCKTAG_OBJECT(tag, MyDatabaseId, RelationRelationId, view, static_cast<uint16>(which));
  return LockAcquire(&tag, mode, false, !may_wait) != LOCKACQUIRE_NOT_AVAIL;
}

// Fails during a rebuild. Otherwise no rebuild starts until this transaction has ended.
bool hold_off_rebuilds(Oid view) { return acquire(view, ViewLock::logging, RowShareLock, /*may_wait=*/false); }

void with_log(Oid view, LOCKMODE lock, FunctionRef<void(const KeyedTable&)> use) {
  const KeyedTable log(store_for_writers().live_log, view, lock);
  use(log);
  log.close();
}

int64 widened(TransactionId recent) {
  const FullTransactionId next = ReadNextFullTransactionId();
  return static_cast<int64>(U64FromFullTransactionId(next)) +
         static_cast<int32>(recent - XidFromFullTransactionId(next));
}

// The transactions that were running when the snapshot was taken, in ascending order. A standby lists them elsewhere.
Span<int64> running_for(Snapshot snapshot) {
  const auto listed = snapshot->takenDuringRecovery ? std::span(snapshot->subxip, snapshot->subxcnt)
                                                    : std::span(snapshot->xip, snapshot->xcnt);
  const std::span running(new_array<int64>(listed.size()), listed.size());
  std::ranges::transform(listed, running.begin(), widened);
  std::ranges::sort(running);
  return {running.data(), running.size()};
}

// Visits the pending changes until `stops` returns true. It steps over the writers that the snapshot cannot see, as one
// of them may be loading millions of rows.
void scan_pending(const KeyedTable& log, Oid view, Snapshot snapshot, FunctionRef<bool(const Row&)> stops) {
  const auto stops_within = [&](int64 first, int64 last) {
    return first <= last && log.any_row(first, last, snapshot, stops);
  };
  const bool sees_all = !IsMVCCSnapshot(snapshot);
  const Span<int64> running = sees_all ? Span<int64>() : running_for(snapshot);
  const auto last = find_last_fold(view, snapshot);
  for (const int64 writer : last ? last->open_writers : Span<int64>()) {
    if (!std::ranges::binary_search(running, writer) && stops_within(writer, writer)) return;
  }
  int64 next = last ? last->first_later_writer : closing_key + 1;
  for (const int64 writer : running) {
    if (stops_within(next, writer - 1)) return;
    next = std::max(next, writer + 1);
  }
  const int64 end = sees_all ? PG_INT64_MAX : widened(snapshot->xmax);
  const auto own = static_cast<int64>(U64FromFullTransactionId(GetTopFullTransactionIdIfAny()));
  if (!stops_within(next, end - 1) && own >= std::max(next, end)) stops_within(own, own);
}

void remove_pending(const KeyedTable& log, Oid view, Snapshot snapshot) {
  scan_pending(log, view, snapshot, [&](const Row& row) {
    log.remove(row.tuple->t_self);
    return false;
  });
}

}  // namespace

std::optional<LastFold> find_last_fold(Oid view, Snapshot snapshot) {
  std::optional<LastFold> last;
  any_row(store_for_writers().live_views, {view}, snapshot, [&](const Row& row) {
    last = {DatumGetTimestampTz(row[time_column]), DatumGetInt64(row[first_later_column]),
            unpack<int64>(row[open_writers_column]), DatumGetUInt64(row[layout_column]), row.tuple->t_self};
    return true;
  });
  return last;
}

bool sees_last_fold(Oid view, Snapshot snapshot) {
  auto seen = find_last_fold(view, snapshot);
  auto last = find_last_fold(view, SnapshotSelf);
  return seen && last ? ItemPointerEquals(&seen->version, &last->version) : !seen && !last;
}

// Writers read under SnapshotSelf, which takes no predicate locks. They count at random, because a connection may be
// too short-lived to reach any fixed number of changes.
bool append_change(Oid view, const Change& change, CommandId command) {
  with_log(view, RowExclusiveLock, [&](const KeyedTable& log) {
    log.insert(static_cast<int64>(U64FromFullTransactionId(GetTopFullTransactionId())),
               {Int16GetDatum(change.member), ObjectIdGetDatum(change.relation), change.removed, change.added},
               command);
  });
  const int64 limit = view_settings().max_backlog;
  if (pg_prng_double(&pg_global_prng_state) * static_cast<double>(limit) > counts_per_limit ||
      count_backlog(view, SnapshotSelf, limit + 1) <= limit || !hold_off_rebuilds(view))
    return true;
  close_log(view,
            psprintf("its backlog has passed optimizer.max_backlog, which is %d changes", static_cast<int>(limit)));
  return false;
}

// A transaction whose snapshot still finds the log open may read the view, and must find its own changes. A
// SERIALIZABLE one never reads it. The log is read again under the lock, as a rebuild may have committed in between.
bool may_skip_log(Oid view) {
  const auto is_closed = [&](Snapshot snapshot) { return why_log_is_closed(view, snapshot) != nullptr; };
  return is_closed(SnapshotSelf) && (XactIsoLevel != XACT_REPEATABLE_READ || is_closed(GetTransactionSnapshot())) &&
         hold_off_rebuilds(view) && is_closed(SnapshotSelf);
}

void close_log(Oid view, const char* reason) {
  if (may_skip_log(view)) return;
  with_log(view, RowExclusiveLock, [&](const KeyedTable& log) {
    log.insert(closing_key, {Int16GetDatum(0), ObjectIdGetDatum(view), 0, CStringGetTextDatum(reason)},
               GetCurrentCommandId(true));
  });
}

const char* why_log_is_closed(Oid view, Snapshot snapshot) {
  const char* reason = nullptr;
  with_log(view, AccessShareLock, [&](const KeyedTable& log) {
    log.any_row(closing_key, closing_key, snapshot,
                [&](const Row& row) { return (reason = TextDatumGetCString(row[added_column])) != nullptr; });
  });
  return reason;
}

int64 count_backlog(Oid view, Snapshot snapshot, int64 limit) {
  int64 count = 0;
  with_log(view, AccessShareLock, [&](const KeyedTable& log) {
    scan_pending(log, view, snapshot, [&](const Row&) { return ++count >= limit; });
  });
  return count;
}

void each_change(Oid view, Snapshot snapshot, FunctionRef<bool(const Change&)> visit) {
  with_log(view, AccessShareLock, [&](const KeyedTable& log) {
    scan_pending(log, view, snapshot, [&](const Row& row) {
      return !visit({DatumGetInt16(row[member_column]), DatumGetObjectId(row[relation_column]), row[removed_column],
                     row[added_column]});
    });
  });
}

void lock_for_fold(Oid view) { acquire(view, ViewLock::fold, ExclusiveLock, /*may_wait=*/true); }

void resume_logging(Oid view) { acquire(view, ViewLock::logging, ExclusiveLock, /*may_wait=*/true); }

void record_fold(Oid view, Snapshot snapshot, std::uint64_t layout, bool reopens) {
  with_log(view, RowExclusiveLock,
           [&](const KeyedTable& log) { reopens ? log.remove_all(snapshot) : remove_pending(log, view, snapshot); });
  // The fold's own transaction may go on to write.
  const Span<int64> running = running_for(snapshot);
  int64* open = new_array<int64>(running.size() + 1);
  std::size_t count = std::ranges::copy(running, open).out - open;
  if (TransactionIdPrecedes(GetTopTransactionId(), snapshot->xmax)) open[count++] = widened(GetTopTransactionId());
  put_row(store().live_views, view,
          {ObjectIdGetDatum(view), TimestampTzGetDatum(GetCurrentTimestamp()), Int64GetDatum(widened(snapshot->xmax)),
           pack(Span<int64>(open, count)), UInt64GetDatum(layout)});
}

void discard_changes(Oid view, Snapshot snapshot) {
  with_log(view, RowExclusiveLock, [&](const KeyedTable& log) { remove_pending(log, view, snapshot); });
}

void forget_live_view(Oid view) {
  lock_for_fold(view);
  for (const IndexedTable table : {store().live_views, store().live_log, store().live_ledger}) delete_rows(table, view);
}

}  // namespace pg
