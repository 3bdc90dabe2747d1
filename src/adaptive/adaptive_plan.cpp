#include "adaptive/adaptive_plan.h"

#include "adaptive/assembly.h"
#include "adaptive/joins.h"
#include "adaptive/walks.h"
#include "base/interrupt.h"
#include "ir/properties.h"
#include "physical/subquery_plans.h"

namespace optimizer::adaptive {
namespace {

// How the operators above use a plan.
struct Use {
  double runs = 1;
  bool is_read_whole = true;  // No Limit or EXISTS may stop before its last row.
};

const PhysicalPlan* adapt(cascades::Search& search, const PhysicalPlan& plan, Use use);

Use use_of_input(const PhysicalPlan& plan, std::size_t index, Use use) {
  const InputUse& input = plan.step.inputs[index];
  if (input.mode == InputUse::consumed) return {use.runs * input.runs, true};
  const auto join = as_any_join(plan.rel);
  const bool stops_early =
      !plan.is_enforcer() && (plan.rel->is<Limit>() || (join && index == 1 && !returns_right(join->kind)));
  return {use.runs * input.runs, !stops_early && (use.is_read_whole || input.mode == InputUse::repeated)};
}

// The plan with the subqueries in its operator's expressions made adaptive.
const PhysicalPlan* adapt_subqueries(cascades::Search& search, const PhysicalPlan* plan, Use use) {
  for (std::size_t i = 0; i < plan->step.subqueries.size(); ++i) {
    const SubqueryPlan& subquery = *plan->step.subqueries[i];
    const SubqueryKind kind = subquery.subquery->subquery_kind;
    const Use calls{subquery.subquery->subquery->outer.empty() ? 1 : use.runs * plan->rows,
                    kind == SubqueryKind::value || kind == SubqueryKind::array || subquery.hashable};
    const PhysicalPlan* adapted = adapt(search, *subquery.plan, calls);
    if (adapted == subquery.plan) continue;
    auto* changed = make<SubqueryPlan>(subquery);
    changed->plan = adapted;
    auto* copy = make<PhysicalPlan>(*plan);
    if (copy->original == nullptr) copy->original = plan;
    copy->step.subqueries[i] = changed;
    plan = copy;
  }
  return plan;
}

const PhysicalPlan* adapt(cascades::Search& search, const PhysicalPlan& plan, Use use) {
  check_interrupts();
  if (plan.required.is_partial() || search.scheduler.is_short_of_time()) return &plan;
  Vec<const PhysicalPlan*> inputs = to_vec(plan.inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!gathers(plan, i)) inputs[i] = adapt(search, plan.input(i), use_of_input(plan, i, use));
  }
  const PhysicalPlan* result = adapt_subqueries(search, with_inputs(plan, inputs), use);
  if (plan.is_enforcer() || is_fused(search.memo, plan)) return result;

  // A Limit of one row is read whole by any reader.
  const bool is_limit = plan.rel->is<Limit>() && (use.is_read_whole || plan.group->properties().max_rows <= 1);
  const PhysicalPlan* adaptive = is_limit                                     ? adapt_limit(search, *result, use.runs)
                                 : use.is_read_whole && as_any_join(plan.rel) ? adapt_join(search, *result, use.runs)
                                                                              : nullptr;
  return adaptive != nullptr ? adaptive : result;
}

}  // namespace

const PhysicalPlan& make_adaptive(cascades::Search& search, const PhysicalPlan& best) {
  search.effort.discount(search.context.settings.costs.risk.chance_of_surprise);
  const PhysicalPlan* adaptive = adapt(search, best, {});
  search.effort.discount(1);
  return *adaptive;
}

}  // namespace optimizer::adaptive
