// Lets costing and rules ask the search for the best plan of another tree, such as a subquery or a join's input.
#pragma once

#include "physical/plan.h"

namespace optimizer {

class Subplanner {
 public:
  // The cheapest plan that meets the requirement, or null if there is none.
  virtual const PhysicalPlan* best_plan(Rel rel, const Required& required) = 0;

  // Whether the search has passed its timeout or half its memory limit. The caller should then skip all work that a
  // complete plan does not need.
  virtual bool is_short_of_time() const = 0;

 protected:
  ~Subplanner() = default;
};

}  // namespace optimizer
