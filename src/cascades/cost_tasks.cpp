// The tasks that find the cheapest plan, by branch and bound.
//
// A plan's cost is its step's own, plus each input's times a weight. The step knows both before any input is planned,
// so whatever remains of the bound is exactly the bound for the next input.
#include <boost/container_hash/hash.hpp>
#include <cmath>

#include "cascades/tasks.h"

namespace optimizer::cascades {
namespace {

// What the group is known to cost at least. Asking for less, an order or a worker's limits, never costs more.
double lower_bound(const Group* group, const Required& required) {
  const auto known = [&](const Required& asked) {
    const Winner* winner = group->find_winner(asked);
    if (winner == nullptr || winner->in_progress) return 0.0;
    return winner->plan != nullptr ? winner->plan->goal : winner->lower_bound;
  };
  return required.order.empty() ? known(required) : std::max(known(required), known(required.unordered()));
}

// From a tenth to ten, and the same for the same seed and step.
double chaos_factor(std::uint32_t seed, const Group* group, Rel expression, const Step& step) {
  std::size_t hash = seed;
  boost::hash_combine(hash, std::tuple(group->id, expression->id, step.algorithm, step.cache, step.parallel_aware));
  return std::pow(10.0, static_cast<double>(hash % 2001) / 1000 - 1);
}

}  // namespace

void OptimizeGroup::run(Search& search) {
  if (goal_.group->merged_into != nullptr) {
    goal_.group = goal_.group->live();
    next_logical_ = next_physical_ = 0;
  }
  Group* group = goal_.group;
  if (!goal_.winner.in_progress && reuse_serial_plan()) return;
  goal_.winner.in_progress = true;
  // A bound comes from a complete plan, here or further up, and that plan will have to do.
  if (search.scheduler.is_out_of_time() && goal_.upper_bound < no_bound) {
    goal_.winner.in_progress = false;
    return;
  }

  const auto then_resume = [&]<class T>(T* task) {
    search.scheduler.push(this);
    search.scheduler.push(task);
  };
  if (group->stats == nullptr) return then_resume(make<DeriveStats>(group));
  while (next_logical_ < group->logical.size()) {
    Expression* expression = group->logical[next_logical_++];
    if (expression->implemented || expression->retired) continue;
    search.effort.withhold_optional_rules(*expression);
    return then_resume(make<OptimizeExpression>(expression, false));
  }
  // An enforcer's plan is cheap to find and gives a first bound, under which most ordered plans fail at once.
  const bool enforce_first = !goal_.winner.required.order.empty();
  if (enforce_first && !std::exchange(enforced_, true)) return then_resume(make<EnforceAndCost>(goal_));
  while (next_physical_ < group->physical.size()) {
    const PhysicalExpression expression = group->physical[next_physical_++];
    if (!expression.logical->retired) return then_resume(make<EnforceAndCost>(goal_, expression));
  }
  if (!std::exchange(enforced_, true)) return then_resume(make<EnforceAndCost>(goal_));

  if (!first_plan_at_) first_plan_at_ = search.scheduler.tasks_run();
  const double stake = goal_.upper_bound * goal_.winner.required.loops;
  if (Expression* expression = search.effort.release(*group, stake, search.scheduler.tasks_run() - *first_plan_at_))
    return then_resume(make<OptimizeExpression>(expression, false));
  finish();
}

// The best plan for the leader is also the best for a worker, if a worker can run it.
bool OptimizeGroup::reuse_serial_plan() {
  Required in_leader = goal_.winner.required;
  if (std::exchange(in_leader.distribution, Distribution::single) != Distribution::replicated) return false;
  const Winner* serial = goal_.group->find_winner(in_leader);
  if (serial == nullptr || serial->in_progress || serial->plan == nullptr || !serial->plan->parallel_safe) return false;
  goal_.winner.plan = serial->plan;
  return true;
}

void OptimizeGroup::finish() {
  goal_.winner.in_progress = false;
  goal_.winner.lower_bound = goal_.upper_bound;
}

void EnforceAndCost::run(Search& search) {
  if (!std::exchange(listed_, true)) list_steps(search);
  for (; current_ < steps_.size(); ++current_, inputs_searched_ = 0) {
    if (cost_step(search, steps_[current_]) == Progress::suspended) return;
  }
  steps_.clear();
  search.spare_steps.push_back(std::move(steps_));
}

void EnforceAndCost::list_steps(Search& search) {
  if (!search.spare_steps.empty()) {
    steps_ = std::move(search.spare_steps.back());
    search.spare_steps.pop_back();
  }
  const Rel group = goal_.group->live()->representative;
  const Required& required = goal_.winner.required;
  if (expression_.logical == nullptr) {
    search.cost_model.add_enforcers(group, required, steps_);
  } else {
    search.cost_model.add_steps(expression_.algorithm, expression_.logical->rel, group, required, steps_);
  }
  if (required.distribution != Distribution::single) {
    std::erase_if(steps_, [](const Step& step) { return !step.parallel_safe; });
  }
  for (Step& step : steps_) {
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      Required& wanted = step.inputs[i].required;
      wanted = search.cost_model.simplify(input_group(i)->representative, wanted);
    }
  }
}

Group* EnforceAndCost::input_group(std::size_t index) const {
  return expression_.logical == nullptr ? goal_.group->live() : expression_.logical->input(index);
}

double EnforceAndCost::own_cost(const Search& search, const Step& step) const {
  double cost = step.cost.at(goal_.winner.required.fraction);
  if (const std::uint32_t seed = search.context.settings.chaos_seed; seed != 0) {
    const Rel expression = expression_.logical != nullptr ? expression_.logical->rel : goal_.group->representative;
    cost *= chaos_factor(seed, goal_.group, expression, step);
  }
  return step.disabled ? cost + disabled_penalty : cost;
}

EnforceAndCost::Progress EnforceAndCost::cost_step(Search& search, Step& step) {
  const double fraction = goal_.winner.required.fraction;
  const bool prune = search.options.prune;
  double cost = own_cost(search, step);
  std::size_t unplanned = step.inputs.size();
  double assumed = 0;  // For that input.
  for (std::size_t i = step.inputs.size(); i-- > 0;) {
    const InputUse& use = step.inputs[i];
    const Winner* winner = input_group(i)->find_winner(use.required);
    if (winner != nullptr && winner->in_progress) return Progress::done;  // The group would be its own input.
    if (winner != nullptr && winner->plan != nullptr) {
      cost += use.weight(fraction) * winner->plan->goal;
      continue;
    }
    const double at_least = std::max(use.at_least, lower_bound(input_group(i), use.required));
    if (i < inputs_searched_ || at_least == no_bound) return Progress::done;
    unplanned = i;
    assumed = at_least;
    cost += use.weight(fraction) * at_least;
  }
  const bool complete = unplanned == step.inputs.size();
  if ((prune || complete) && cost >= goal_.upper_bound) return Progress::done;
  if (complete) {
    record(search, step, cost);
    return Progress::done;
  }

  const InputUse& use = step.inputs[unplanned];
  const double bound = prune ? assumed + (goal_.upper_bound - cost) / use.weight(fraction) : no_bound;
  inputs_searched_ = unplanned + 1;
  search.scheduler.push(this);
  search.push<OptimizeGroup>(input_group(unplanned), input_group(unplanned)->winner(use.required), bound);
  return Progress::suspended;
}

void EnforceAndCost::record(Search& search, Step& step, double cost) {
  const Rel group = goal_.group->live()->representative;
  Vec<const PhysicalPlan*> inputs;
  bool parallel_safe = step.parallel_safe;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    inputs.push_back(input_group(i)->find_winner(step.inputs[i].required)->plan);
    parallel_safe &= inputs.back()->parallel_safe;
  }
  const Required& required = goal_.winner.required;
  const Cost total = total_cost(step, inputs);
  goal_.winner.plan = make<PhysicalPlan>(
      std::move(step), expression_.logical != nullptr ? expression_.logical->rel : group, keep(inputs), required,
      search.cost_model.rows_per_process(group, required), total, cost, parallel_safe);
  goal_.upper_bound = cost;
}

}  // namespace optimizer::cascades
