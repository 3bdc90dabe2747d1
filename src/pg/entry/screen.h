// The quick test, before any planning, of whether the optimizer takes a statement on.
#pragma once

#include "pg/server.h"

namespace pg {

// Returns the reason for sending the statement straight to the stock planner, or nothing if the optimizer should plan
// it. With `bypass`, statements too simple to gain are sent there too.
std::optional<Reason> screen(const Query* query, int cursor_options, bool bypass);

// Whether the statement is a cursor that WHERE CURRENT OF or FETCH BACKWARD may be used on. The first needs a single
// scan at the top of the plan, and on such a plan the second works without SCROLL. Turning a subquery into a join would
// break both, and so would a batch scan.
bool may_be_updated_through(const Query* query, int cursor_options);

}  // namespace pg
