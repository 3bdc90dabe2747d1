// Keeps the History across a clean restart, as an image of its memory with a checksum.
#pragma once

#include "pg/autopilot/history.h"

namespace pg::autopilot {

// Both run in the postmaster, and only log their failures.
void save_history(const History& history);
// Returns false, having perhaps overwritten `history`, if there is no sound file. Removes the file, so that a crash
// does not bring back an old history and a backup does not carry one.
bool load_history(History& history);

}  // namespace pg::autopilot
