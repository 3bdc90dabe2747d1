// The setting `optimizer.rewrite_program`, which replaces the heuristic planner's built-in program.
#pragma once

#include "hep/program.h"

namespace pg {

void define_program_setting();

// Returns the parsed program of the setting, or null if the built-in program applies. The result stays valid for a
// planning run that starts now, even if the setting changes during that run.
const optimizer::hep::Program* chosen_program();

}  // namespace pg
