// This connection's cache of `view_states`, indexed by table. It is used only to find candidate views: their freshness
// is always checked against the table itself.
#pragma once

#include "pg/views/state.h"

namespace pg {

bool any_view_is_enabled();

// Returns the enabled views whose definition reads the table. The result is valid until the transaction ends.
Span<const views::EnabledView*> enabled_views_over(Oid table);

inline const ViewState& state_of(const views::EnabledView& view) { return static_cast<const ViewState&>(view); }

}  // namespace pg
