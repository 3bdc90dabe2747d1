// What the search asks about physical operators, none of which it knows by name.
#pragma once

#include "physical/plan.h"

namespace optimizer {

class CostModel {
 public:
  // The weakest requirement that means the same for this relation: an order on a constant is no order at all.
  virtual Required simplify(Rel group, Required required) = 0;

  // The ways in which the algorithm can run the expression and meet the requirement. `group` stands for the
  // expression's group, and has its statistics.
  virtual void add_steps(Algorithm algorithm, Rel expression, Rel group, const Required& required, Vec<Step>& out) = 0;

  // The ways to meet the requirement on top of the same group under a weaker one.
  virtual void add_enforcers(Rel group, const Required& required, Vec<Step>& out) = 0;

  virtual double rows_per_process(Rel group, const Required& required) = 0;

 protected:
  ~CostModel() = default;
};

// Lets costing and rules ask for the best plan of something below the expression at hand.
class Subplanner {
 public:
  // Null if nothing meets the requirement.
  virtual const PhysicalPlan* best_plan(Rel rel, const Required& required) = 0;

  // True once time is short, when whatever is not needed for a complete plan should be skipped.
  virtual bool is_short_of_time() const = 0;

 protected:
  ~Subplanner() = default;
};

}  // namespace optimizer
