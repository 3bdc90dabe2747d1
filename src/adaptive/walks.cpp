#include "adaptive/walks.h"

#include "adaptive/assembly.h"
#include "base/interrupt.h"
#include "hints/outline.h"
#include "physical/operators/budgeted_walk.h"
#include "physical/operators/table_scan.h"

namespace optimizer::adaptive {
namespace {

// What a plan does between its *driving* scans, whose rows stream through to the top, and the Limit above it.
struct Walk {
  cascades::Memo& memo;
  bool is_stoppable = true;  // Ending the driving scans early ends the plan, and cannot raise an error.
  bool drops_rows = false;   // The number of rows that it has to read is a guess.
  double filter_cost = 0;    // For each row of a driving scan.

  // `may_fail` says that a filter or projection right above, which may become part of this operator's node, can fail.
  void follow(const PhysicalPlan& plan, bool may_fail) {
    check_interrupts();
    const Rel rel = plan.rel;
    is_stoppable &= !plan.required.is_partial();
    if (plan.inputs.empty()) {
      const auto* scan = plan.op().type() == typeid(TableScan) ? rel->try_as<Scan>() : nullptr;
      is_stoppable &= scan != nullptr;
      if (scan == nullptr) return;
      drops_rows |= static_cast<const TableScan&>(plan.op()).path->tests_rows;
      filter_cost = std::max(filter_cost, scan->filter->cost);
      return;
    }

    is_stoppable &= !is_fused(memo, plan);
    const auto join = plan.is_enforcer() ? std::nullopt : as_any_join(rel);
    if (!plan.is_enforcer()) {
      may_fail |= rel->op->features.has(Features::fallible);
      // These would finish their last group or partition from part of its rows. The executor drops that row, but only
      // once the node has evaluated its own expressions on it.
      const bool is_grouping = rel->is<Aggregate>() || rel->is<Window>() || rel->is<DistinctOn>();
      is_stoppable &= !(is_grouping && may_fail) && !rel->is<Limit>() && !rel->is<RecursiveUnion>();
      drops_rows |=
          rel->is<Filter>() || rel->is<Aggregate>() || rel->is<DistinctOn>() || (join && join->kind != JoinKind::left);
    }
    // A join that returns the unmatched rows of its hashed or right input would take unread matches for missing ones.
    if (join && (join->kind == JoinKind::full || (join->kind != JoinKind::inner && !is_streamed(plan, 0))))
      is_stoppable = false;

    bool streams = false;
    for (std::size_t i = 0; i < plan.inputs.size() && !(join && streams); ++i) {
      if (!is_streamed(plan, i)) continue;
      streams = true;
      is_stoppable &= !gathers(plan, i);
      follow(plan.input(i), may_fail && !join);
    }
    is_stoppable &= streams;
  }

  static bool is_streamed(const PhysicalPlan& plan, std::size_t input) {
    return plan.step.inputs[input].mode == InputUse::streamed;
  }
};

Walk walk_of(cascades::Search& search, const PhysicalPlan& plan) {
  Walk walk{search.memo};
  walk.follow(plan, /*may_fail=*/false);
  return walk;
}

// The best plan for the Limit if it has to read this fraction of its input.
const PhysicalPlan* plan_for_fraction(cascades::Search& search, const PhysicalPlan& limit, double fraction,
                                      const hints::Outline* outline = nullptr) {
  Required required = limit.step.inputs[0].required;
  required.distribution = Distribution::single;
  required.fraction = round_fraction(fraction);
  const PhysicalPlan* input =
      search.best_plan(limit.input().group, outline != nullptr ? required.outlined(*outline) : required);
  if (input == nullptr || (outline == nullptr && input->goal >= limit.input().goal + disabled_penalty / 2))
    return nullptr;
  auto* other = make<PhysicalPlan>(limit);
  other->inputs = keep(Span<const PhysicalPlan*>{input});
  other->step.inputs[0].expected_fraction = fraction;
  other->add_up_inputs();
  return other;
}

const PhysicalPlan* combine(cascades::Search& search, const PhysicalPlan& walking, const PhysicalPlan& safe,
                            double budget, bool expects_switch) {
  const CostParameters& costs = search.context.settings.costs;
  const double row_cost =
      costs.adaptive.walk_row_tuples * costs.cpu_tuple + walk_of(search, walking.input()).filter_cost;
  return in_place_of(walking, make<BudgetedWalk>(budget, safe.cost.total, row_cost, expects_switch), {&walking, &safe},
                     search.cost_model);
}

// Gives a walk a safe plan, for the case that its rows come last or never.
const PhysicalPlan* add_safe_plan(cascades::Search& search, const PhysicalPlan& limit, double runs) {
  const CostParameters& costs = search.context.settings.costs;
  const auto pays = [&](double saving) {
    return costs.risk.chance_of_surprise * saving * runs >= costs.adaptive.planning_cost;
  };
  const double whole_walk = limit.input().cost.total;
  if (!pays(whole_walk - limit.cost.total * costs.adaptive.least_gain)) return nullptr;

  const PhysicalPlan* safe = plan_for_fraction(search, limit, 1);
  if (safe == nullptr || safe->cost.total * costs.adaptive.least_gain > whole_walk) return nullptr;
  // The walk gets at least its expected cost, which may include a hash table that it builds before its first row.
  const double budget =
      std::max(limit.cost.total, limit.input().cost.startup + costs.adaptive.walk_budget * safe->cost.total);
  return combine(search, limit, *safe, budget, /*expects_switch=*/false);
}

// Whether the plan tests a computed value, such as a group's total. No statistics say how many rows pass.
bool has_guessed_filter(const PhysicalPlan& plan) {
  return has_operator(plan, [](const PhysicalPlan& part) { return !part.is_enforcer() && part.rel->is<Filter>(); });
}

// The safe plan in place of a walk that cannot be stopped, if it is cheaper on average, and not far dearer at best.
const PhysicalPlan* replace_walk(cascades::Search& search, const PhysicalPlan& limit, double runs) {
  const CostParameters& costs = search.context.settings.costs;
  const double hoped = limit.cost.total;
  const double chance =
      has_guessed_filter(limit) ? costs.adaptive.chance_of_wrong_guess : costs.risk.chance_of_surprise;
  const double affordable =
      std::min(hoped + chance * (limit.input().cost.total - hoped), hoped * costs.risk.guessed_uncertainty);
  if ((affordable - hoped) * runs < costs.adaptive.planning_cost) return nullptr;
  const PhysicalPlan* safe = plan_for_fraction(search, limit, 1);
  return safe != nullptr && safe->cost.total < affordable ? safe : nullptr;
}

// Tries a walk before a plan that reads all its input, for the case that many more rows pass than estimated.
const PhysicalPlan* add_walk(cascades::Search& search, const PhysicalPlan& limit, double runs) {
  const CostParameters& costs = search.context.settings.costs;
  Estimator& estimator = search.context.estimator;
  const Rel input = limit.input().group;
  // One table's plan costs as many times more as rows pass.
  const double feared_cost = limit.cost.total * (input->is<Scan>() ? estimator.stats(input).row_uncertainty : 1);
  if (costs.risk.chance_of_surprise * feared_cost * runs < costs.adaptive.planning_cost ||
      !estimator.may_walk_index(input, limit.rel->as<Limit>().order))
    return nullptr;

  // The estimate of a join is a guess, however well those of its inputs are founded.
  const double uncertainty =
      std::max(estimator.stats(input).row_uncertainty, input->is<Scan>() ? 1 : costs.risk.guessed_uncertainty);
  if (uncertainty < costs.adaptive.least_gain) return nullptr;
  const double wanted = limit.rows + static_cast<double>(integer_value(limit.rel->as<Limit>().offset).value_or(0));
  const PhysicalPlan* walking =
      plan_for_fraction(search, limit, std::min(1.0, wanted / (estimator.rows(input) * uncertainty)));
  if (walking == nullptr || !walk_of(search, walking->input()).is_stoppable) return nullptr;
  if (walking->input().goal > limit.cost.total) return nullptr;
  // The budget is likely to be wasted, so it is only enough for the walk to show progress if the guess is right.
  const double budget = std::clamp(
      walking->input().goal * costs.adaptive.least_gain, costs.adaptive.least_trial_budget * limit.cost.total,
      std::max(costs.adaptive.least_trial_budget, costs.adaptive.most_trial_budget) * limit.cost.total);
  return combine(search, *walking, limit, budget, /*expects_switch=*/true);
}

// Gives the Limit the second plan that an outline has for it: a walk to try first, or else a safe plan.
const PhysicalPlan* as_outlined(cascades::Search& search, const PhysicalPlan& limit, const hints::Outline& adaptive) {
  const hints::Outline& second = *adaptive.inputs[0];
  if (adaptive.is("AdaptiveJoin") || !second.is("Limit") || second.inputs.size() != 1) return nullptr;
  const bool is_trial = adaptive.is("TrialWalk");
  const double fraction = is_trial ? limit.step.inputs[0].required.fraction : 1;
  const PhysicalPlan* other = plan_for_fraction(search, limit, fraction, second.inputs[0]);
  if (other == nullptr) return nullptr;
  const PhysicalPlan& walking = is_trial ? *other : limit;
  if (!walk_of(search, walking.input()).is_stoppable) return nullptr;
  adaptive.was_found = true;
  return combine(search, walking, is_trial ? limit : *other, *adaptive.number, /*expects_switch=*/is_trial);
}

}  // namespace

const PhysicalPlan* adapt_limit(cascades::Search& search, const PhysicalPlan& limit, double runs) {
  // A second run of a work table's scan, or of a volatile call, could be seen.
  if (limit.rel->as<Limit>().count == nullptr || limit.group->has(Features::is_volatile) ||
      (limit.group->has(Features::reads_cte) && !limit.group->outer.empty()))
    return nullptr;
  if (limit.required.outline != nullptr) {
    const hints::Outline* adaptive = limit.required.outline->below_projections().adaptive;
    return adaptive != nullptr ? as_outlined(search, limit, *adaptive) : nullptr;
  }
  const Walk walk = walk_of(search, limit.input());
  if (walk.is_stoppable) return walk.drops_rows ? add_safe_plan(search, limit, runs) : nullptr;
  const PhysicalPlan* safe = walk.drops_rows ? replace_walk(search, limit, runs) : nullptr;
  const PhysicalPlan* adaptive = add_walk(search, safe != nullptr ? *safe : limit, runs);
  return adaptive != nullptr ? adaptive : safe;
}

}  // namespace optimizer::adaptive
