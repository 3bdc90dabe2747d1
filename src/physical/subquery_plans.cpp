#include "physical/subquery_plans.h"

#include <algorithm>
#include <cmath>

#include "base/interrupt.h"
#include "hints/outline.h"
#include "ir/guards.h"
#include "ir/rewrite.h"

namespace optimizer {

bool has_hashable_test(ScalarRef subquery) {
  if (subquery->subquery_kind != SubqueryKind::any || conjuncts(subquery->args[0]).empty()) return false;
  const ColumnSet& outputs = subquery->subquery->columns;
  return std::ranges::all_of(conjuncts(subquery->args[0]), [&](ScalarRef test) {
    return test->is(ScalarKind::comparison) && test->function->hashable &&
           !test->args[0]->columns.intersects(outputs) && !test->args[1]->columns.empty() &&
           test->args[1]->columns.is_subset_of(outputs);
  });
}

const SubqueryPlan& SubqueryPlans::plan(ScalarRef subquery, double calls) {
  const SubqueryPlan* found = find_plan(subquery, calls, nullptr);
  if (found == nullptr) throw Unsupported{Reason::no_plan};
  return *found;
}

const SubqueryPlan* SubqueryPlans::outlined_plan(ScalarRef subquery, double calls, const hints::Outline& node) {
  const SubqueryPlan* best = nullptr;
  for (const hints::Outline* subplan : node.subplans) {
    if (subplan->is("InitPlan") != subquery->subquery->outer.empty()) continue;
    const SubqueryPlan* found = find_plan(subquery, calls, subplan);
    if (found != nullptr && (best == nullptr || found->plan->goal < best->plan->goal)) best = found;
  }
  return best == nullptr && node.is_projection() ? outlined_plan(subquery, calls, *node.inputs[0]) : best;
}

const SubqueryPlan* SubqueryPlans::find_plan(ScalarRef subquery, double calls, const hints::Outline* outline) {
  // Round the calls up to a power of eight. Even two calls count as eight, as any repetition finds some pages cached.
  const double octave = std::ceil(std::log2(round_loops(calls)) / 3);
  const float loops = subquery->subquery->outer.empty() ? 1 : round_loops(std::pow(8, octave));
  if (const auto known = plans_.find({subquery, loops, outline}); known != plans_.end()) return known->second;
  const SubqueryPlan* made = make_plan(subquery, loops, outline);
  return plans_[{subquery, loops, outline}] = made;
}

const SubqueryPlan& SubqueryPlans::plan_in(const Step& step, ScalarRef subquery) {
  const auto charged = std::ranges::find(step.subqueries, subquery, &SubqueryPlan::subquery);
  return charged != step.subqueries.end() ? **charged : plan(subquery, 1);
}

const SubqueryPlan* SubqueryPlans::make_plan(ScalarRef subquery, float loops, const hints::Outline* outline) {
  const Rel output = subquery->subquery;
  const bool per_row = subquery->has(Features::has_subplan);
  Required required{.loops = loops};
  required.may_stop_early = subquery->subquery_kind == SubqueryKind::exists ||
                            subquery->subquery_kind == SubqueryKind::all ||
                            (subquery->subquery_kind == SubqueryKind::any && !output->outer.empty());
  if (subquery->subquery_kind == SubqueryKind::exists) {
    required.fraction = round_fraction(1 / estimator_.rows(output));
  }
  if (outline != nullptr) required = required.outlined(*outline->inputs[0]);
  // A subquery that runs for each row is planned without a Gather if possible, so that it can run below one.
  const PhysicalPlan* best = nullptr;
  if (per_row && !output->has(Features::leader_only) && settings_.max_workers > 0) {
    required.distribution = Distribution::replicated;
    best = subplanner_.best_plan(output, required);
    required.distribution = Distribution::single;
  }
  if (best == nullptr) best = subplanner_.best_plan(output, required);
  if (best == nullptr) return nullptr;

  const CostParameters& costs = settings_.costs;
  const Formulas formulas(costs);
  const Stats& stats = estimator_.stats(output);
  const Size result{best->rows, stats.width};
  const double run = best->cost.at(required.fraction);
  const double risk = std::max(0.0, best->cost_with_risk - run);
  const bool compares = subquery->subquery_kind == SubqueryKind::any || subquery->subquery_kind == SubqueryKind::all;
  // On average, ANY or ALL compares half of the rows before one decides the result.
  const double comparing = compares ? result.rows / 2 * (costs.cpu_operator + subquery->args[0]->cost) : 0;

  const bool wants_hashing = outline == nullptr ? formulas.hash_table_fits(result)
                                                : !outline->words.empty() && outline->words[0].is_keyword("hashed");
  SubqueryPlan& made = *make<SubqueryPlan>(subquery, best, has_hashable_test(subquery) && wants_hashing);
  if (!output->outer.empty()) {
    made.per_call = run + comparing + 2 * costs.cpu_tuple;
    made.per_call_risk = risk;
    return &made;
  }
  made.once = run + (made.hashable ? formulas.hash_grouping(result, 1, result) : 0);
  made.once_risk = risk;
  made.per_call = made.hashable ? costs.executor.hashed_subplan_operators * costs.cpu_operator : comparing;
  // The hash table cannot spill. If it may plausibly outgrow memory, add a premium that favours plans that can spill.
  if (made.hashable && !formulas.hash_table_fits({result.rows * stats.row_uncertainty, result.width}))
    made.once_risk += (made.once + risk) * (costs.risk.overflow_factor - 1);
  return &made;
}

bool SubqueryPlans::is_parallel_safe(const Operator& op, const Step& step) {
  if (op.features.has(Features::leader_only)) return false;
  if (!op.features.has(Features::has_subquery)) return true;
  if (has_guarded_initplan(op, /*is_guarded=*/false)) return false;
  bool safe = true;
  for (const ScalarRef scalar : op.scalars) {
    visit_subqueries(scalar, [&](ScalarRef subquery) {
      if (subquery->has(Features::has_subplan)) safe &= plan_in(step, subquery).plan->parallel_safe;
    });
  }
  return safe;
}

}  // namespace optimizer
