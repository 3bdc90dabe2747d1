// Optimization fences: OFFSET 0 and LIMIT ALL.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Whether the Limit drops no row. Users write such a fence to keep a subquery from being merged into the outer query,
// so that its outputs are computed once for each row.
inline bool is_fence(const Limit& limit) {
  return limit.count == nullptr && (limit.offset == nullptr || integer_value(limit.offset) == 0);
}

}  // namespace optimizer
