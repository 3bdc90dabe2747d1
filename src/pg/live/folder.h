// The folder: a background worker that folds the live views of one database.
//
// Any connection that writes or finds pending changes starts one, so the library need not be preloaded. It ends when it
// has been idle for a while, and so is in nobody's way who wants to drop or copy the database.
#pragma once

#include "pg/server.h"

namespace pg::live {

// Makes sure that a folder runs once this transaction commits, if the server has a worker to spare.
void request_folding();

}  // namespace pg::live
