// The objects of sql/extension/views.sql and lattices.sql, as this database has them.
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
  Oid track_change;
};

// Null unless this database has the extension, at the library's own version.
const Store* find_store();

// For the extension's own functions.
Store store();

// Locks the tables that tell whether a view is fresh. False if that would mean waiting, or if there is no store.
bool try_lock_store(BorrowedLocks& locks);

// Under any version of the extension: during an upgrade, connections with the older library still rely on the stamps.
// So this table's columns must never change.
IndexedTable change_log();

// Changes whenever `view_states` may have changed, provided that its writers call `announce_new_states`.
std::uint64_t states_version();
void announce_new_states();

}  // namespace pg
