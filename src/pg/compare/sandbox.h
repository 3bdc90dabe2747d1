// Tries a user's query out, and leaves no trace of it.
#pragma once

#include "pg/server.h"

namespace pg {

struct Sandbox {
  Oid role = InvalidOid;              // To act as, with no way back, in place of the caller.
  int time_limit_ms = 0;              // Zero for none.
  const char* search_path = nullptr;  // In place of the current one.

  // Runs `work` in a read-only subtransaction, and rolls that back. Its locks, settings and memory go with it.
  // Returns false if the time limit stopped it. Any other error or cancel goes on to the caller.
  bool run(FunctionRef<void()> work) const;
};

}  // namespace pg
