#pragma once

#include "hep/program.h"

namespace optimizer {

// The heuristic program that brings a query into the normal form that the memo expects.
const hep::Program& built_in_program();

}  // namespace optimizer
