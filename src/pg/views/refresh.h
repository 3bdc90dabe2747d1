// Refreshes an enabled view, and records the state of its tables at the time of the refresh.
#pragma once

#include "pg/server.h"

namespace pg {

// Writes the view's row of `view_states`. Call it at the end of a REFRESH, while the snapshot of the refresh is still
// active. Does nothing unless the view is enabled.
void record_refresh(Oid view);

// Runs REFRESH MATERIALIZED VIEW. With `from_views`, the view's query may be answered from other views that are fresh.
void refresh_view(Oid view, bool from_views);

// Returns the view that refresh_view is now refreshing with `from_views`, or InvalidOid.
Oid view_refreshed_from_views();

}  // namespace pg
