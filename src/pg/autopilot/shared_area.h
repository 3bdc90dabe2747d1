// Finds memory for the History. Also defines the static members of History.
//
// Under `shared_preload_libraries` it is part of the server's own shared memory. Otherwise the first connection to need
// it makes a dynamic segment, which lasts until the server stops.
#pragma once

namespace pg::autopilot {

// Called once, when the library is loaded.
void request_history_memory();

}  // namespace pg::autopilot
