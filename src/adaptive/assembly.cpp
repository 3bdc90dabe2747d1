#include "adaptive/assembly.h"

#include "base/interrupt.h"
#include "physical/operator.h"

namespace optimizer::adaptive {

bool is_fused(cascades::Memo& memo, const PhysicalPlan& plan) {
  const auto is_same_group = [&](const PhysicalPlan* input, Rel logical) {
    return memo.group_of(input->group) == memo.group_of(logical);
  };
  return !plan.is_enforcer() && !std::ranges::equal(plan.inputs, plan.rel->inputs, is_same_group);
}

bool gathers(const PhysicalPlan& plan, std::size_t input) {
  return !plan.op().is_parallel_safe() && plan.step.inputs[input].required.distribution != Distribution::single;
}

bool has_operator(const PhysicalPlan& plan, FunctionRef<bool(const PhysicalPlan&)> test) {
  check_interrupts();
  return test(plan) ||
         std::ranges::any_of(plan.inputs, [&](const PhysicalPlan* input) { return has_operator(*input, test); });
}

const PhysicalPlan* with_inputs(const PhysicalPlan& plan, Span<const PhysicalPlan*> inputs) {
  if (inputs == plan.inputs) return &plan;
  auto* copy = make<PhysicalPlan>(plan);
  copy->original = plan.original != nullptr ? plan.original : &plan;
  copy->inputs = keep(inputs);
  copy->add_up_inputs();
  return copy;
}

const PhysicalPlan* in_place_of(const PhysicalPlan& replaced, const PhysicalOperator* op,
                                Span<const PhysicalPlan*> inputs, CostModel& model) {
  const Derived& rows = model.derive(replaced.group);
  const Vec<const Derived*> input_rows(inputs.size(), &rows);
  // A serial plan may have been found for a worker's requirement, but this one runs in the leader.
  Required required = replaced.required;
  required.distribution = Distribution::single;
  Costing costing(model, rows, input_rows, required, /*tries_unpromising=*/false);
  Vec<Step> steps;
  op->add_steps(costing, steps);
  if (steps.empty()) throw InternalError{"an adaptive operator cannot meet its plan's requirement"};

  auto* plan = make<PhysicalPlan>(std::move(steps[0]), nullptr, replaced.group, replaced.group, keep(inputs), required,
                                  replaced.rows);
  plan->add_up_inputs();
  plan->goal = replaced.goal;
  return plan;
}

}  // namespace optimizer::adaptive
