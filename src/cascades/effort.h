// Keeps the search for alternatives in proportion to what they could save.
//
// A search with limited effort plans each group without the optional rules first. It then fires them for as long as
// that takes no more than a fraction of the time that the group's best plan would. The work is counted, not timed, so
// plans repeat.
#pragma once

#include "base/hash_map.h"
#include "cascades/memo.h"

namespace optimizer::cascades {

class Effort {
 public:
  Effort(const Settings& settings, RuleMask optional)
      : costs_(settings.costs.effort), is_limited_(settings.limits_effort), optional_(optional) {}

  // Whether a plan of this cost is worth one more alternative, given the tasks already used to improve it and the cost
  // of all the statement's planning so far.
  bool affords(double plan_cost, std::size_t tasks_used, double planning_cost);

  // The plans that are searched from now on will run only with this probability, and deserve that much less effort.
  void discount(double probability) { probability_ = probability; }

  // Marks the optional rules as applied to this expression, so that the search skips them for now.
  void withhold_optional_rules(Expression& expression);

  // Undoes `withhold_optional_rules` for one expression of the group, and returns that expression. Null if no
  // expression has rules withheld.
  Expression* release(const Group& group);

 private:
  const CostParameters::Effort& costs_;
  bool is_limited_;
  RuleMask optional_;
  double probability_ = 1;
  double highest_cost_ = 0;  // Of any group's plan so far. It stands for the statement's cost, which is known last.
  HashMap<const Expression*, RuleMask> withheld_;
};

}  // namespace optimizer::cascades
