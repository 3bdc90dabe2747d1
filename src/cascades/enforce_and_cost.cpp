// The task that finds the cheapest plan for one physical expression, by branch and bound.
//
// A plan's cost is the cost of its top operator (a Step), plus each input's cost times a weight. The step's cost and
// weights are known before any input is planned, so what remains of the bound gives an exact bound for the next input.
#include <boost/container_hash/hash.hpp>
#include <cmath>

#include "cascades/outlined_steps.h"
#include "cascades/tasks.h"
#include "hints/guide.h"
#include "physical/operator.h"

namespace optimizer::cascades {
namespace {

// A lower bound on the group's cost under the requirement. A plan with an order never costs less than the best plan
// without one.
double lower_bound(const Group* group, const Required& required) {
  const auto known = [&](const Required& asked) {
    const Winner* winner = group->find_winner(asked);
    if (winner == nullptr || winner->in_progress) return 0.0;
    return winner->plan != nullptr ? winner->plan->goal : winner->lower_bound;
  };
  return required.order.empty() || required.outline != nullptr ? known(required)
                                                               : std::max(known(required), known(required.unordered()));
}

// The factor by which chaos testing perturbs a step's cost: from 0.1 to 10, and fixed for a given seed and step.
double chaos_factor(std::uint32_t seed, const Group* group, Rel expression, const Step& step, std::size_t variant) {
  std::size_t hash = seed;
  boost::hash_combine(hash, std::tuple(group->id, expression->id, std::string_view(step.op->name()), variant));
  return std::pow(10.0, static_cast<double>(hash % 2001) / 1000 - 1);
}

}  // namespace

void EnforceAndCost::run(Search& search) {
  if (!listed_ && !derive_inputs(search)) return;
  if (!std::exchange(listed_, true)) list_steps(search);
  for (; current_ < steps_.size(); ++current_, inputs_searched_ = 0) {
    if (cost_step(search, steps_[current_]) == Progress::suspended) return;
  }
  steps_.clear();
  search.spare_steps.push_back(std::move(steps_));
}

// Returns whether the group and its inputs all have estimates. If not, schedules DeriveStats and then this task again.
bool EnforceAndCost::derive_inputs(Search& search) {
  bool are_derived = true;
  for (std::size_t i = 0; i <= input_count(); ++i) {
    Group* group = i < input_count() ? input_group(i) : goal_.group->live();
    if (group->derived != nullptr) continue;
    if (std::exchange(are_derived, false)) search.scheduler.push(this);
    search.push<DeriveStats>(group);
  }
  return are_derived;
}

// Fills `steps_` with the ways in which the expression, or the enforcers, can meet the requirement.
void EnforceAndCost::list_steps(Search& search) {
  if (!search.spare_steps.empty()) {
    steps_ = std::move(search.spare_steps.back());
    search.spare_steps.pop_back();
  }
  CostModel& model = search.cost_model;
  const Derived& output = *goal_.group->live()->derived;
  const Required& required = goal_.winner.required;
  const auto suits_format = [&](const PhysicalOperator* op) {
    return !required.wants_batches() || op->can_return_batches();
  };
  if ((required.is_partial() && output.stats.workers == 0) ||
      (expression_ != nullptr && !suits_format(expression_->op)))
    return;

  Vec<const Derived*> inputs(input_count());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = input_group(i)->derived;
  const bool tries_unpromising =
      expression_ != nullptr && search.options.tries_unpromising.test(expression_->rule->index);
  Costing costing(model, output, inputs, required, tries_unpromising);
  if (expression_ == nullptr) {
    for (const PhysicalOperator* enforcer : model.enforcers()) {
      if (suits_format(enforcer)) enforcer->add_steps(costing, steps_);
    }
  } else {
    expression_->op->add_steps(costing, steps_);
  }
  if (required.outline != nullptr) keep_outlined_steps(search.context.build, *required.outline, expression_, steps_);

  for (Step& step : steps_) {
    for (const Rel covered : expression_ == nullptr ? Span<Rel>() : expression_->covered)
      step.parallel_safe = step.parallel_safe && model.subqueries.is_parallel_safe(*covered->op, step);
    for (std::size_t i = 0; i < inputs.size(); ++i) model.simplify(*inputs[i], step.inputs[i].required);
  }
  if (required.distribution != Distribution::single)
    std::erase_if(steps_, [](const Step& step) { return !step.parallel_safe; });
}

Group* EnforceAndCost::input_group(std::size_t index) const {
  return (expression_ == nullptr ? goal_.group : expression_->inputs[index])->live();
}

// The step's cost without its inputs, including the penalties for being disabled, losing to a forced rule or going
// against a hint.
double EnforceAndCost::own_cost(const Search& search, const Step& step) const {
  double cost = step.price.at(goal_.winner.required.fraction);
  if (const std::uint32_t seed = search.options.chaos_seed; seed != 0) {
    const Rel expression = expression_ != nullptr ? expression_->logical->rel : goal_.group->representative;
    cost *= chaos_factor(seed, goal_.group, expression, step, current_);
  }
  const bool loses_to_forced =
      expression_ != nullptr && goal_.group->has_forced && !expression_->is_forced && !expression_->logical->is_forced;
  return cost + (step.disabled ? disabled_penalty : 0) + (loses_to_forced ? disabled_penalty : 0) +
         (step.defies_hint ? hints::penalty : 0);
}

// Adds up the step's cost, using a lower bound for each input that has no plan yet. Drops the step if that reaches the
// goal's bound, and records it if all inputs have plans. Otherwise suspends to optimise the first input without one.
EnforceAndCost::Progress EnforceAndCost::cost_step(Search& search, Step& step) {
  const double fraction = goal_.winner.required.fraction;
  const bool prune = search.options.prune;
  double cost = own_cost(search, step);
  std::size_t unplanned = step.inputs.size();  // The first input that has no plan yet.
  double assumed = 0;                          // The lower bound that `cost` includes for that input.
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

// Makes the step, over its inputs' best plans, the goal's new winner.
void EnforceAndCost::record(Search& search, Step& step, double cost) {
  Group* group = goal_.group->live();
  Vec<const PhysicalPlan*> inputs(step.inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = input_group(i)->find_winner(step.inputs[i].required)->plan;
  const Required& required = goal_.winner.required;
  auto* plan = make<PhysicalPlan>(std::move(step), expression_,
                                  expression_ != nullptr ? expression_->covered[0] : group->representative,
                                  group->representative, keep(inputs), required);
  plan->rows = search.cost_model.rows_per_process(search.context.estimator.rows(group->representative), required);
  plan->add_up_inputs();
  goal_.upper_bound = plan->goal = cost;
  goal_.winner.plan = plan;
  if (required.outline != nullptr) required.outline->was_found = true;
}

}  // namespace optimizer::cascades
