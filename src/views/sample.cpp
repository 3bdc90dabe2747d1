#include "views/sample.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/interrupt.h"

namespace optimizer::views {

GroupCounter::GroupCounter(const Sample& sample)
    : sample_(sample), base_(sample.rows), scratch_(sample.rows), slots_(std::bit_ceil(2 * sample.rows + 2)) {}

// Adds the attributes' values to each row's hash. The hash is a sum, so the order of the attributes makes no
// difference.
void GroupCounter::mix(Vec<std::uint64_t>& hashes, const AttributeSet& attributes) const {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  for (std::size_t attribute = 0; attribute < sample_.hashes.size(); ++attribute) {
    if (!attributes.test(attribute)) continue;
    for (std::size_t row = 0; row < sample_.rows; ++row) {
      const std::uint64_t mixed = (sample_.hashes[attribute][row] + (attribute << 32)) * golden_ratio;
      hashes[row] += (mixed ^ (mixed >> 32)) * golden_ratio;
    }
  }
}

void GroupCounter::start_from(const AttributeSet& attributes) {
  std::ranges::fill(base_, 0);
  mix(base_, attributes);
}

// The number of groups that the sample has missed is estimated from the numbers that it holds exactly once and exactly
// twice (Chao, 1984).
double GroupCounter::groups_with(const AttributeSet& more) {
  check_interrupts();
  std::ranges::copy(base_, scratch_.begin());
  mix(scratch_, more);
  std::ranges::fill(slots_, Slot());
  std::array<double, 4> with_at_least{};
  for (const std::uint64_t hash : scratch_) {
    std::size_t place = (hash >> 32) & (slots_.size() - 1);
    while (slots_[place].rows != 0 && slots_[place].hash != hash) place = (place + 1) & (slots_.size() - 1);
    slots_[place].hash = hash;
    if (++slots_[place].rows < with_at_least.size()) ++with_at_least[slots_[place].rows];
  }
  const double seen = with_at_least[1];
  const double once = seen - with_at_least[2];
  const double twice = with_at_least[2] - with_at_least[3];
  const double missed = once * once / (2 * (twice + 1));
  if (once == 0) return seen;
  const double further_samples = std::max(0.0, sample_.all_rows / static_cast<double>(sample_.rows) - 1);
  return seen + missed * -std::expm1(-further_samples * once / missed);
}

}  // namespace optimizer::views
