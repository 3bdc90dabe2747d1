// Refreshing an enabled view, and recording what the refresh saw.
#pragma once

#include "pg/server.h"

namespace pg {

// Call at the end of a REFRESH, while its snapshot is still the active one. Does nothing unless the view is enabled.
void record_refresh(Oid view);

// Runs REFRESH. With `from_views`, the view's query may be answered from other views that are fresh.
void refresh_view(Oid view, bool from_views);

// The view that is being refreshed in that way, if any.
Oid view_refreshed_from_views();

}  // namespace pg
