// How many rows a LIMIT can need.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The limit's count plus its offset. Empty unless the count is a positive constant, any offset is a constant that is
// not negative, and both are far from overflowing.
inline std::optional<std::int64_t> rows_needed(const Limit& limit) {
  constexpr std::int64_t largest = std::int64_t{1} << 40;
  const auto count = integer_value(limit.count);
  const auto offset = limit.offset == nullptr ? 0 : integer_value(limit.offset);
  if (!count || !offset || *count <= 0 || *offset < 0 || std::max(*count, *offset) > largest) return std::nullopt;
  return *count + *offset;
}

}  // namespace optimizer
