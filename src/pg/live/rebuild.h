// Computes a live view's ledger from the tables, and makes the view's rows agree with it.
#pragma once

#include "pg/views/state.h"

namespace pg::live {

// Rebuilds under the active snapshot, and empties the log of what that sees. It changes only the rows that are wrong,
// as an ordinary write, so it blocks no reader. The caller must hold the fold lock.
void rebuild(const ViewState& view, Query* definition);

}  // namespace pg::live
