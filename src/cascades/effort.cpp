#include "cascades/effort.h"
#include <cmath>

namespace optimizer::cascades {

bool Effort::affords(double plan_cost, std::size_t tasks_used, double planning_cost) {
  if (!is_limited_ || std::isinf(plan_cost)) return true;
  plan_cost *= probability_;
  if (probability_ < 1) statement_cost_ = std::max(statement_cost_, plan_cost);
  const double search_cost = (static_cast<double>(tasks_used) + costs_.tasks_per_alternative) * costs_.task_cost;
  if (search_cost > costs_.fraction_of_run_time * plan_cost) return false;
  const bool is_within_cap = planning_cost <= costs_.largest_planning_fraction * statement_cost_;
  has_hit_cap_ |= !is_within_cap;
  return is_within_cap;
}

void Effort::withhold_optional_rules(Expression& expression) {
  const RuleMask pending = optional_ & ~expression.applied;
  if (!is_limited_ || pending.none()) return;
  withheld_[&expression] = pending;
  expression.applied |= pending;
}

Expression* Effort::release(const Group& group) {
  if (withheld_.empty()) return nullptr;
  for (Expression* expression : group.logical) {
    const auto found = withheld_.find(expression);
    if (found == withheld_.end()) continue;
    expression->applied &= ~found->second;
    withheld_.erase(found);
    return expression;
  }
  return nullptr;
}

}  // namespace optimizer::cascades
