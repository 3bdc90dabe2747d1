// What costing asks of the server, which plans every read of a single table.
#pragma once

#include "physical/plan.h"

namespace optimizer {

class AccessPaths {
 public:
  // The cheapest way that meets the requirement without a Sort or a Gather, or null.
  virtual const AccessPath* best_path(const Scan& scan, const Required& required) = 0;

 protected:
  ~AccessPaths() = default;
};

}  // namespace optimizer
