// Decides from a glance at a statement whether the optimizer takes it on.
#pragma once

#include "pg/server.h"

namespace pg {

// WHERE CURRENT OF must find the cursor's one scan right below the top of its plan, and FETCH BACKWARD works without
// SCROLL on such a plan. Turning a subquery into a join, or reading a materialized view, would take both away.
bool may_be_updated_through(const Query* query, int cursor_options);

// Why it goes straight to the stock planner, if it does.
std::optional<Reason> screen(const Query* query, int cursor_options, bool bypass);

}  // namespace pg
