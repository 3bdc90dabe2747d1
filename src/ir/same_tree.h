// Compares trees up to a renaming of their columns.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// If `a` and `b` differ only in the ids of the columns that they define, returns each column of `b` with its
// counterpart in `a`.
std::optional<Vec<Item>> same_tree(Builder& build, Rel a, Rel b);

}  // namespace optimizer
