// Finds the store: the extension's own tables and trigger functions for materialized views, which
// sql/extension/views.sql and lattices.sql create.
#pragma once

#include "pg/support/borrowed_locks.h"
#include "pg/support/rows.h"

namespace pg {

struct Store {
  Oid extension;
  IndexedTable enabled_views;
  IndexedTable view_states;
  IndexedTable table_changes;
  IndexedTable tiles;
  IndexedTable live_views;
  IndexedTable live_log;
  IndexedTable live_ledger;
  Oid track_change;
  Oid log_change;
};

// Returns the Oids of the store, or null unless this database has the extension at the library's own version.
const Store* find_store();

// Like find_store, but raises an error if there is no store. For the extension's own SQL functions.
Store store();

// Locks `view_states` and `table_changes`, which freshness checks read. Returns false if that would mean waiting, or if
// there is no store.
bool try_lock_store(BorrowedLocks& locks);

// Locks the tables of live views in the same way.
bool try_lock_live_store(BorrowedLocks& locks);

// Returns the store, whichever version of the extension is installed. Writes must be tracked during an upgrade too,
// because connections with the older library rely on that. So the columns of `table_changes`, `live_views` and
// `live_log` must never change.
const Store& store_for_writers();

// Returns a counter that changes whenever `view_states` may have changed. Writers of that table must call
// announce_new_states.
std::uint64_t states_version();
void announce_new_states();

}  // namespace pg
