#include "batch/aggregate_states.h"

namespace optimizer::batch {

bool Sum::add(Decimal part, std::int64_t rows) {
  // Below this, no number of words that a count can hold makes the total overflow, so adding one needs no check.
  constexpr Int128 largest_total = Int128{1} << 125;
  const int new_scale = std::max(scale, part.scale);
  __int128 own = total;
  __int128 other = part.value;
  if ((scale < new_scale && __builtin_mul_overflow(own, powers_of_ten[new_scale - scale], &own)) ||
      (part.scale < new_scale && __builtin_mul_overflow(other, powers_of_ten[new_scale - part.scale], &other)) ||
      __builtin_add_overflow(own, other, &own) || own > largest_total || own < -largest_total)
    return false;
  total = own;
  count += rows;
  scale = new_scale;
  return true;
}

void count_rows(Selection rows, States<std::int64_t> counts) {
  for (const RowIndex row : rows) ++counts[row];
}

void count_values(Vector in, Selection rows, States<std::int64_t> counts) {
  for (const RowIndex row : rows) counts[row] += in.is_null(row) ? 0 : 1;
}

void add_counts(Vector in, Selection rows, States<std::int64_t> counts) {
  for (const RowIndex row : rows) counts[row] += in.is_null(row) ? 0 : in.values[row];
}

void sum_integers(Vector in, Selection rows, States<Sum> sums) {
  for (const RowIndex row : rows) {
    const Word is_present = in.is_null(row) ? 0 : 1;
    Sum& sum = sums[row];
    sum.total += in.values[row] & -is_present;
    sum.count += is_present;
  }
}

void sum_decimals(Vector in, Selection rows, States<Sum> sums, RowList& leftover) {
  for (const RowIndex row : rows) {
    const Tag tag = in.tags[row];
    Sum& sum = sums[row];
    if (scale_of(tag) == sum.scale) [[likely]] {
      sum.total += in.values[row];
      ++sum.count;
    } else if (tag != null_tag && !(is_decimal(tag) && sum.add({in.values[row], scale_of(tag)}, 1))) {
      leftover.add(row);
    }
  }
}

void keep_extremes(bool keeps_largest, Vector in, Selection rows, States<Extreme> extremes) {
  for (const RowIndex row : rows) {
    if (in.is_null(row)) continue;
    Extreme& extreme = extremes[row];
    const Word value = in.values[row];
    const Word best = keeps_largest ? std::max(extreme.value, value) : std::min(extreme.value, value);
    extreme = {extreme.has_value ? best : value, true};
  }
}

}  // namespace optimizer::batch
