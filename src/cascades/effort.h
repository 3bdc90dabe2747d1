// Keeps the search for alternatives in proportion to what they could save.
//
// A search with limited effort plans each group without the optional rules first. It then fires them for as long as
// that takes no more than a fraction of the time that the group's best plan would. The work is counted, not timed, so
// plans repeat.
#pragma once

#include <cmath>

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

  // Sets the cost that the whole statement is taken to have, which caps the planning of all its groups together.
  void assume_statement_cost(double cost) { statement_cost_ = cost; }
  // Whether that cap has denied a group an alternative that its own cost was worth.
  bool has_hit_cap() const { return has_hit_cap_; }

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
  double statement_cost_ = INFINITY;
  bool has_hit_cap_ = false;
  HashMap<const Expression*, RuleMask> withheld_;
};

}  // namespace optimizer::cascades
