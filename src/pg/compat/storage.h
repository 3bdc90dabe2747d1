// Version differences in scans and in the lock manager.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "access/genam.h"
#include "pgstat.h"
#include "storage/lock.h"
#include "utils/rel.h"
}

namespace pg::compat {

// Starts an index scan with `keys` scan keys. index_beginscan has an argument for instrumentation since 18.
inline IndexScanDesc begin_index_scan(Relation table, Relation index, Snapshot snapshot, int keys) {
#if PG_VERSION_NUM >= 180000
  return index_beginscan(table, index, snapshot, nullptr, keys, 0);
#else
  return index_beginscan(table, index, snapshot, keys, 0);
#endif
}

// Adds to the rows that sequential scans have read from a table, as `seq_tup_read` shows them. The counter has another
// name since 16.
inline void count_returned_tuples(Relation table, int count) {
  if (!pgstat_should_count_relation(table)) return;
#if PG_VERSION_NUM >= 160000
  table->pgstat_info->counts.tuples_returned += count;
#else
  table->pgstat_info->t_counts.t_tuples_returned += count;
#endif
}

// Acquires a lock without waiting, and returns this backend's record of it. LockAcquireExtended has an argument for
// logging failures since 18.
inline LOCALLOCK* acquire_without_waiting(const LOCKTAG& tag, LOCKMODE mode) {
  LOCALLOCK* lock = nullptr;
#if PG_VERSION_NUM >= 180000
  LockAcquireExtended(&tag, mode, false, true, true, &lock, false);
#else
  LockAcquireExtended(&tag, mode, false, true, true, &lock);
#endif
  return lock;
}

}  // namespace pg::compat
