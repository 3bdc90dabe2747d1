#include "cost/subquery_plans.h"

#include <algorithm>

#include "base/interrupt.h"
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
  if (const SubqueryPlan* known = slot(plans_, subquery->id)) return *known;
  const SubqueryPlan* made = make<SubqueryPlan>(make_plan(subquery, calls));
  return *(slot(plans_, subquery->id) = made);
}

SubqueryPlan SubqueryPlans::make_plan(ScalarRef subquery, double calls) {
  const Rel output = subquery->subquery;
  const bool correlated = !output->outer.empty();
  const bool per_row = subquery->has(Features::has_subplan);
  Required required{.loops = correlated ? round_loops(calls) : 1};
  if (subquery->subquery_kind == SubqueryKind::exists) {
    required.fraction = round_fraction(1 / estimator_.rows(output));
  }
  // Without a Gather of its own, it can run below one.
  const PhysicalPlan* best = nullptr;
  if (per_row && !output->has(Features::leader_only) && settings_.max_workers > 0) {
    required.distribution = Distribution::replicated;
    best = subplanner_.best_plan(output, required);
    required.distribution = Distribution::single;
  }
  if (best == nullptr) best = subplanner_.best_plan(output, required);
  if (best == nullptr) throw Unsupported{Reason::no_plan};

  const Formulas formulas(settings_.costs);
  const Size result{best->rows, estimator_.stats(output).width};
  const double run = best->cost.at(required.fraction);
  const double operation = settings_.costs.cpu_operator;
  const bool hashable = has_hashable_test(subquery) && formulas.hash_table_fits(result);
  const bool compares = subquery->subquery_kind == SubqueryKind::any || subquery->subquery_kind == SubqueryKind::all;
  // On average, half of the rows are read before one decides.
  const double comparing = compares ? result.rows / 2 * (operation + subquery->args[0]->cost) : 0;
  if (correlated) return {best, hashable, 0, run + comparing + 2 * settings_.costs.cpu_tuple};
  if (hashable) {
    // The table cannot spill. Where it may well outgrow memory, a plan that can should win even if it is dearer.
    constexpr double overflow_premium = 4;
    const bool is_safe =
        formulas.hash_table_fits({result.rows * estimator_.stats(output).row_uncertainty, result.width});
    return {best, true, (run + formulas.hash_grouping(result, 1, result)) * (is_safe ? 1 : overflow_premium),
            4 * operation};
  }
  return {best, false, run, comparing};
}

Cost SubqueryPlans::evaluation(ScalarRef scalar, double calls, double loops) {
  Cost cost{0, calls * scalar->cost};
  visit_subqueries(scalar, [&](ScalarRef subquery) {
    const SubqueryPlan& planned = plan(subquery, calls * loops);
    cost.startup += planned.once / loops;
    cost.total += planned.once / loops + calls * planned.per_call;
  });
  return cost;
}

bool SubqueryPlans::is_parallel_safe(const Operator& op) {
  if (op.features.has(Features::leader_only)) return false;
  if (!op.features.has(Features::has_subquery)) return true;
  if (has_guarded_initplan(op, false)) return false;
  bool safe = true;
  for (const ScalarRef scalar : op.scalars) {
    visit_subqueries(scalar, [&](ScalarRef subquery) {
      if (subquery->has(Features::has_subplan)) safe &= plan(subquery).plan->parallel_safe;
    });
  }
  return safe;
}

}  // namespace optimizer
