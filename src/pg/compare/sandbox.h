// Runs a user's query on trial, in a read-only subtransaction that is rolled back.
#pragma once

#include "pg/server.h"

namespace pg {

struct Sandbox {
  Oid role = InvalidOid;  // If valid, the role to run as instead of the caller. The query cannot switch back.
  int time_limit_ms = 0;  // Zero means no limit.
  const char* search_path = nullptr;  // If set, replaces the current search path.
  List* settings = NIL;               // Further ones, each a `name=value`, to be made as that role.

  // Runs `work` in a read-only subtransaction and rolls it back, which releases its locks, settings and memory. Returns
  // false if the time limit stopped it. Any other error or cancel is raised again for the caller.
  bool run(FunctionRef<void()> work) const;
};

}  // namespace pg
