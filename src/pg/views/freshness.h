// Decides whether a materialized view is fresh: whether it holds the rows that its query would return under a snapshot.
// A live view is fresh if it does so together with its pending changes.
#pragma once

#include "pg/views/state.h"

namespace pg {

constexpr const char* never_refreshed = "it has not been refreshed since it was enabled or restored";
constexpr const char* tables_written = "it is stale: its tables have been written to";

// Returns why the view is stale under the snapshot, or null if it is fresh. With `may_lag`, other transactions' writes
// are ignored until its `max_staleness` has passed.
const char* why_stale(Oid view, Snapshot snapshot, bool may_lag);
const char* why_stale(const ViewState& state, Snapshot snapshot, bool may_lag);
// The same, without the reasons that hold only for this connection or statement.
const char* why_stale_until_refreshed(const ViewState& state, Snapshot snapshot, bool may_lag);
// Returns why the current transaction may use no view at all, or null.
const char* why_no_view_is_usable();

// Whether the view was refreshed recently enough that its `max_staleness` lets it be used despite later writes.
bool is_within_max_staleness(const ViewState& state);

}  // namespace pg
