#include "physical/required.h"

#include <algorithm>
#include <cmath>

#include "hints/outline.h"

namespace optimizer {

Required Required::outlined(const hints::Outline& node) const {
  Required result = *this;
  result.outline = &node;
  // Whether a reader is expected to stop early depends on the estimates. Batches need only that it is harmless.
  if (node.has_batches && fraction < 1) {
    result.fraction = 1;
    result.may_stop_early = true;
  }
  return result;
}

float round_fraction(double fraction) {
  if (fraction > 0.25) return fraction > 0.5 ? 1 : 0.5;
  return static_cast<float>(std::exp2(2 * std::ceil(std::log2(std::max(fraction, 1e-12)) / 2)));
}

float round_loops(double loops) {
  if (loops <= 1) return 1;
  return static_cast<float>(std::exp2(std::round(std::log2(std::min(loops, 1e9)))));
}

}  // namespace optimizer
