// Tells whether DDL has touched a view or its sources since its refresh.
//
// Computing the fingerprint takes several catalog scans for each table and partition. So a connection remembers the
// views that it has found unaltered, until the server invalidates any of its catalog caches.
#pragma once

#include "pg/views/state.h"

namespace pg {

// Returns what has changed, or null if nothing has. It goes by the latest catalogs, because the executor uses those
// however old a query's snapshot is.
const char* why_altered(const ViewState& state);

}  // namespace pg
