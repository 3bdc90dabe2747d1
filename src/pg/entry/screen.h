// The quick test, before any planning, of whether the optimizer takes a statement on.
#pragma once

#include "pg/server.h"

namespace pg {

// Returns the reason for sending the statement straight to the stock planner, or nothing if the optimizer should plan
// it. With `bypass`, statements too simple to gain are sent there too.
std::optional<Reason> screen(const Query* query, int cursor_options, bool bypass);

// Whether the statement has at most one table, without a policy, and at most compares one column with a constant.
// Such statements are the most common, and this test is quicker than those that it saves them.
bool is_trivial(const Query* query);

// Whether the stock planner's plan might be a single scan or an Append of scans, as WHERE CURRENT OF needs.
bool may_end_in_plain_scan(const Query* query);

}  // namespace pg
