// Whether two trees differ only in the ids of the columns that they define.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// If so, each column of `b` with its counterpart in `a`.
std::optional<Vec<Item>> same_tree(Builder& build, Rel a, Rel b);

}  // namespace optimizer
