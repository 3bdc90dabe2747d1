// The task that drives the search of one group under one requirement. It fires rules and costs their results. Then, for
// as long as the effort is worthwhile, it fires the optional rules and, at a statement's root, the whole-statement and
// post-pass rules.
#include "cascades/tasks.h"

namespace optimizer::cascades {

// Below this fraction of the rows, sorting them all seldom wins.
constexpr float small_fraction = 1.0 / 16;

void OptimizeGroup::run(Search& search) {
  if (goal_.group->merged_into != nullptr) {
    goal_.group = goal_.group->live();
    next_logical_ = next_physical_ = next_per_requirement_ = 0;
  }
  if (!goal_.winner.in_progress && reuse_serial_plan()) return;
  // When out of time, stop if there is a bound. A bound comes from a complete plan, for this group or one above it, and
  // the search settles for that plan.
  goal_.winner.in_progress = !search.scheduler.is_out_of_time() || goal_.upper_bound == no_bound;
  if (!goal_.winner.in_progress) return;

  // A plan that was found before a forced rule fired now counts as disabled.
  if (goal_.group->has_forced && !std::exchange(goal_.is_bound_forced, true) && goal_.winner.plan != nullptr)
    goal_.upper_bound += disabled_penalty;

  Task* next = goal_.group->derived == nullptr ? make<DeriveStats>(goal_.group) : next_rules(search);
  if (next == nullptr) next = next_costing();
  if (next == nullptr) next = next_improvement(search);
  if (next != nullptr) {
    search.scheduler.push(this);
    search.scheduler.push(next);
    return;
  }
  goal_.winner.in_progress = false;
  goal_.winner.lower_bound = goal_.upper_bound;
}

Task* OptimizeGroup::next_rules(Search& search) {
  const Vec<Expression*>& logical = goal_.group->logical;
  while (true) {
    if (next_logical_ > 0) {
      Expression* last = logical[next_logical_ - 1];
      const RuleIndex::Rules& rules = search.rules.for_operator(Phase::per_requirement, last->rel);
      while (next_per_requirement_ < rules.size()) {
        const RuleEntry* rule = rules[next_per_requirement_++];
        if (!search.options.disabled.test(rule->index)) return make<ApplyRule>(last, rule, &goal_.winner);
      }
    }
    if (next_logical_ == logical.size()) return nullptr;
    Expression* expression = logical[next_logical_++];
    next_per_requirement_ = 0;
    if (expression->implemented || expression->is_duplicate) continue;
    search.effort.withhold_optional_rules(*expression);
    return make<OptimizeExpression>(expression, /*explore_only=*/false);
  }
}

Task* OptimizeGroup::next_costing() {
  // If an order is required, cost the enforcers first. A plan with a Sort is quick to find, and its cost is a bound
  // that prunes most of the other ordered plans at once. For a small part of the rows, a plan that streams is the
  // better bound.
  const Required& required = goal_.winner.required;
  const bool enforces_first = !required.order.empty() && required.fraction >= small_fraction;
  if (enforces_first && !std::exchange(enforced_, true)) return make<EnforceAndCost>(goal_);
  while (next_physical_ < goal_.group->physical.size()) {
    const PhysicalExpression* expression = goal_.group->physical[next_physical_++];
    if (!expression->logical->is_duplicate) return make<EnforceAndCost>(goal_, expression);
  }
  return std::exchange(enforced_, true) ? nullptr : make<EnforceAndCost>(goal_);
}

Task* OptimizeGroup::next_improvement(Search& search) {
  if (!first_plan_at_) first_plan_at_ = search.scheduler.tasks_run();
  const bool is_affordable =
      search.effort.affords(goal_.upper_bound * goal_.winner.required.loops,
                            search.scheduler.tasks_run() - *first_plan_at_, search.planning_cost());
  if (Expression* expression = is_affordable ? search.effort.release(*goal_.group) : nullptr)
    return make<OptimizeExpression>(expression, /*explore_only=*/false);

  const PhysicalPlan* best = goal_.winner.plan;
  // An outline may have no plan until a rule of one of the later phases has fired.
  const bool is_outlined = goal_.winner.required.outline != nullptr && goal_.group->representative->is<Output>();
  if (!is_outlined && (best == nullptr || !best->rel->is<Output>())) return nullptr;
  if (!is_past_whole_statement_) {
    for (Expression* expression : goal_.group->logical) {
      if (Task* task = next_statement_rule(search, Phase::whole_statement, expression, is_affordable)) return task;
    }
    is_past_whole_statement_ = true;
  }
  if (is_outlined) {
    for (Expression* expression : goal_.group->logical) {
      if (Task* task = next_statement_rule(search, Phase::post_pass, expression, is_affordable)) return task;
    }
    return nullptr;
  }
  Expression* chosen = search.memo.expression_of(best->rel);
  return chosen == nullptr ? nullptr : next_statement_rule(search, Phase::post_pass, chosen, is_affordable);
}

Task* OptimizeGroup::next_statement_rule(Search& search, Phase phase, Expression* expression, bool is_affordable) {
  if (expression->is_duplicate) return nullptr;
  RuleMask skipped = expression->applied | expression->suppressed | search.options.disabled;
  if (!is_affordable) skipped |= ~search.options.forced;
  for (const RuleEntry* rule : search.rules.for_operator(phase, expression->rel)) {
    if (!skipped.test(rule->index)) return make<ApplyRule>(expression, rule, &goal_.winner);
  }
  return nullptr;
}

// Meets a replicated requirement with the group's best serial plan, if that is known and is parallel safe. The best
// plan for the leader is then also the best for a worker. Returns whether it did.
bool OptimizeGroup::reuse_serial_plan() {
  Required in_leader = goal_.winner.required;
  if (std::exchange(in_leader.distribution, Distribution::single) != Distribution::replicated) return false;
  const Winner* serial = goal_.group->find_winner(in_leader);
  if (serial == nullptr || serial->in_progress || serial->plan == nullptr || !serial->plan->parallel_safe) return false;
  goal_.winner.plan = serial->plan;
  return true;
}

}  // namespace optimizer::cascades
