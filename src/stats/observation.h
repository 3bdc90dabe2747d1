// Estimates a fraction from the number of hits in a small sample.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/cost_parameters.h"

namespace optimizer {

struct Observation {
  double hits = 0;
  double trials = 0;
  double cluster_size = 1;  // The hits that count as one independent observation, such as those on one page.

  // A confidence interval for the fraction: about two standard deviations of a Poisson count either way.
  double lowest() const { return bound(std::max(0.0, std::sqrt(hits / cluster_size) - 1)); }
  double highest() const { return bound(std::sqrt(hits / cluster_size + 1) + 1); }

  // Returns `expected` if it lies in that interval, and otherwise the observed fraction. Sampling noise therefore does
  // not replace a good estimate.
  double revise(double expected, const CostParameters::Sampling& sampling) const {
    if (trials == 0 || (expected >= lowest() && expected <= highest())) return expected;
    return std::max(hits, sampling.unseen_hits) / trials;
  }

 private:
  double bound(double root) const { return std::min(1.0, root * root * cluster_size / trials); }
};

}  // namespace optimizer
