// Runs core code outside a planning run, for a result that has to outlast one.
#pragma once

#include "pg/server.h"

namespace pg {

// Runs `work` with an arena whose blocks belong to the current memory context. `work` must neither call the server nor
// check for interrupts.
void with_lasting_arena(FunctionRef<void()> work);

}  // namespace pg
