// The shared libraries in this process that use `planner_hook`.
//
// Each hook knows only the one before it, so the chain cannot be followed. But a library can set the variable only if
// it imports that symbol from the server, which its ELF symbol table shows.
#pragma once

#include "pg/server.h"

namespace pg {

// Their names, without folder and suffix, and without ours. Valid until the next library is loaded.
const List* libraries_with_planner_hook();

}  // namespace pg
