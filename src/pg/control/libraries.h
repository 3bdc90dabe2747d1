// Finds the shared libraries in this process that use `planner_hook`.
//
// Each hook remembers its predecessor in a private variable, so the chain cannot be followed. But a library can set
// `planner_hook` only if it imports that symbol from the server, which its ELF symbol table shows.
#pragma once

#include "pg/server.h"

namespace pg {

// Returns the names of those libraries, except ours, without directory and suffix. The list is valid until the next
// library is loaded.
const List* libraries_with_planner_hook();

}  // namespace pg
