// Computes a live view's ledger from the tables, and makes the view's rows agree with it.
#pragma once

#include "pg/views/state.h"

namespace pg::live {

// Rebuilds under the active snapshot, and empties the log of what that sees. It changes only the rows that are wrong,
// as an ordinary write, so it blocks no reader. The caller must hold the fold lock.
void rebuild(const ViewState& view, Query* definition);

// Call this after storing anything that was read from the tables. A partition may have been attached meanwhile, and the
// view must not become fresh again when that is detached.
void close_log_if_altered(const ViewState& view);

}  // namespace pg::live
