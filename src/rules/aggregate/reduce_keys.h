// Drops the grouping keys that other keys determine.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Moves each key that the other keys determine in `input` to the aggregate's `carried` columns, the widest first. One
// key always stays: without keys an aggregate returns a row even for no input.
void reduce_keys(const Builder& build, Aggregate& aggregate, Rel input);

}  // namespace optimizer
