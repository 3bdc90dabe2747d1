// Version differences in index scans and in the lock manager.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "access/genam.h"
#include "storage/lock.h"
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
