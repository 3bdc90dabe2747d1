// Gives a reader the rows that bring a live view up to date for its snapshot. See views/view_rows.h for their use.
#pragma once

#include "pg/views/named_rows.h"

namespace pg::live {

// Computes the view's outdated and recent rows, in the current memory context, and adds them to `environment`. Returns
// why the reader must go to the tables instead, or null. That is so if the work would cost more than `budget`, have to
// wait for a lock, or raise an error. The view must be fresh and locked.
const char* catch_up(Oid view, Snapshot snapshot, double budget, QueryEnvironment* environment);

}  // namespace pg::live
