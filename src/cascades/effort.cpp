#include "cascades/effort.h"

namespace optimizer::cascades {
namespace {

// A unit of cost runs for about 5 microseconds, and a task for about 0.5 with the server's planning that it asks for.
constexpr double cost_of_task = 0.1;
constexpr double tasks_for_an_alternative = 100;
constexpr double share_of_run_time = 0.1;

}  // namespace

void Effort::withhold_optional_rules(Expression& expression) {
  const RuleMask pending = optional_ & ~expression.applied;
  if (pending.none()) return;
  withheld_[&expression] = pending;
  expression.applied |= pending;
}

Expression* Effort::release(const Group& group, double stake, std::size_t tasks_spent) {
  const double spending = (static_cast<double>(tasks_spent) + tasks_for_an_alternative) * cost_of_task;
  if (withheld_.empty() || spending > share_of_run_time * stake) return nullptr;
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
