// Folds a live view's pending changes into it.
//
// A fold is an ordinary write to the view, its ledger and its log, so it is atomic, and blocks no reader or writer.
#pragma once

#include "pg/server.h"

namespace pg::live {

// Folds the changes that a new snapshot sees, or the transaction's own at REPEATABLE READ and above. Returns why it has
// not, or null. It discards the changes of a view that is stale.
const char* fold(Oid view);

}  // namespace pg::live
