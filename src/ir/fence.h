// OFFSET 0 and LIMIT ALL, which drop no row.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// People write one to keep a subquery apart from its reader, so that its outputs are computed once for each row.
inline bool is_fence(const Limit& limit) {
  return limit.count == nullptr && (limit.offset == nullptr || integer_value(limit.offset) == 0);
}

}  // namespace optimizer
