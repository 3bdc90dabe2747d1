// Decides from a glance at a statement whether the optimizer takes it on.
#pragma once

#include "pg/server.h"

namespace pg {

// Why it goes straight to the stock planner, if it does.
std::optional<Reason> screen(const Query* query, int cursor_options, bool bypass);

}  // namespace pg
