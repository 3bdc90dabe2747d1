// The setting `optimizer.rewrite_program`.
#pragma once

#include "hep/program.h"

namespace pg {

void define_program_setting();

// Null for the built-in one. It outlives any run that starts now, even if that run changes the setting.
const optimizer::hep::Program* chosen_program();

}  // namespace pg
