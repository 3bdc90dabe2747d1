#include "physical/required.h"

#include <algorithm>
#include <cmath>

namespace optimizer {

float round_fraction(double fraction) {
  if (fraction > 0.25) return fraction > 0.5 ? 1 : 0.5;
  return static_cast<float>(std::exp2(2 * std::ceil(std::log2(std::max(fraction, 1e-12)) / 2)));
}

float round_loops(double loops) {
  if (loops <= 1) return 1;
  return static_cast<float>(std::exp2(std::round(std::log2(std::min(loops, 1e9)))));
}

}  // namespace optimizer
