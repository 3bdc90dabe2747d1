// Starts and ends the tracking of a live view, and carries it across DDL.
#pragma once

#include "pg/server.h"

namespace pg::live {

// Takes the place of record_refresh at the end of a live view's REFRESH. It puts the log triggers on the view's tables,
// and rebuilds it.
void record_live_refresh(Oid view);

// Keeps a fresh view so across the creation of a partition or a child, which is still empty.
void adopt_new_child(Oid view, Oid child);

// Drops the triggers, the log and the ledger of a view, if it has any.
void retire(Oid view);

}  // namespace pg::live
