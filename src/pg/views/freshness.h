// Whether a view's rows are those that its query would return under a snapshot.
#pragma once

#include "pg/views/state.h"

namespace pg {

constexpr const char* never_refreshed = "it has not been refreshed since it was enabled or restored";
constexpr const char* tables_written = "it is stale: its tables have been written to";

// These return null if all is well. With `may_lag`, writes do not count within the view's `max_staleness`.
const char* why_stale(Oid view, Snapshot snapshot, bool may_lag);
const char* why_stale(const ViewState& state, Snapshot snapshot, bool may_lag);
const char* why_no_view_is_usable();

bool is_within_max_staleness(const ViewState& state);

}  // namespace pg
