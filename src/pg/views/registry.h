// This connection's copy of `view_states`, by table. It only proposes views: their freshness is read afresh.
#pragma once

#include "pg/views/state.h"

namespace pg {

bool any_view_is_enabled();

// Valid until the transaction ends.
Span<const views::EnabledView*> enabled_views_over(Oid table);

inline const ViewState& state_of(const views::EnabledView& view) { return static_cast<const ViewState&>(view); }

}  // namespace pg
