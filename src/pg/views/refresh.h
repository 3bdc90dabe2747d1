// Refreshes an enabled view, and records the state of its tables at the time of the refresh.
#pragma once

#include "pg/views/state.h"

namespace pg {

constexpr const char* refreshed_under_policy = "it was refreshed under a row security policy";

// What a refresh records.
struct Refresh {
  ViewState state;
  Query* definition = nullptr;  // Null unless the view can answer queries.
};

// Call it before a REFRESH runs its query.
void begin_refresh(Oid view);

// Describes the view as the active snapshot sees it, at the end of a REFRESH. Returns nothing unless the view is
// enabled.
std::optional<Refresh> describe_refresh(Oid view);

// Writes the view's row of `view_states`.
void record_refresh(const Refresh& refresh);

// Runs REFRESH MATERIALIZED VIEW. With `from_views`, the view's query may be answered from other views that are fresh.
void refresh_view(Oid view, bool from_views);

// Returns the view that refresh_view is now refreshing with `from_views`, or InvalidOid.
Oid view_refreshed_from_views();

}  // namespace pg
