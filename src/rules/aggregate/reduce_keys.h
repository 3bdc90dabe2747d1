// Drops the grouping keys that other keys determine.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Carries the keys that the others determine in `input`, the widest first. One key always stays: without keys an
// aggregate returns a row even for no input.
void reduce_keys(const Builder& build, Aggregate& aggregate, Rel input);

}  // namespace optimizer
