// What a count of hits in a small sample says about a share.
#pragma once

#include <algorithm>
#include <cmath>

namespace optimizer {

struct Observation {
  double hits = 0;
  double trials = 0;
  double cluster_size = 1;  // Hits that come together, as those of one page do, are one piece of evidence.

  // About two standard deviations of a Poisson count either way.
  double lowest() const { return bound(std::max(0.0, std::sqrt(hits / cluster_size) - 1)); }
  double highest() const { return bound(std::sqrt(hits / cluster_size + 1) + 1); }

  // An expectation stands unless the sample contradicts it, so that chance does not unsettle a good estimate.
  double revise(double expected) const {
    if (trials == 0 || (expected >= lowest() && expected <= highest())) return expected;
    return std::max(hits, 0.5) / trials;
  }

 private:
  double bound(double root) const { return std::min(1.0, root * root * cluster_size / trials); }
};

}  // namespace optimizer
