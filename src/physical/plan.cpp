#include "physical/plan.h"

#include <algorithm>

#include "base/interrupt.h"
#include "physical/operator.h"

namespace optimizer {
namespace {

void print(const Builder& build, const PhysicalPlan& plan, std::size_t depth, String& text) {
  check_interrupts();
  const String line = plan.op().text(build, plan);
  if (!line.empty()) text.append(text.empty() ? "" : "\n").append(2 * depth++, ' ').append(line);
  for (const PhysicalPlan* input : plan.inputs) print(build, *input, depth, text);
}

}  // namespace

void PhysicalPlan::add_up_inputs() {
  cost = step.price.expected;
  cost_with_risk = step.price.at(required.fraction);
  parallel_safe = step.parallel_safe;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const InputUse& use = step.inputs[i];
    const Cost& run = input(i).cost;
    const double fraction = use.expected_fraction.value_or(use.mode == InputUse::streamed ? 1 : use.required.fraction);
    const double read = use.runs * run.at(fraction);
    cost.total += read;
    cost.startup += use.mode == InputUse::consumed ? read : std::min(1.0, use.runs) * run.startup;
    cost_with_risk += use.weight(required.fraction) * input(i).cost_with_risk;
    parallel_safe &= input(i).parallel_safe;
  }
}

String to_text(const Builder& build, const PhysicalPlan& plan) {
  String text;
  print(build, plan, 0, text);
  return text;
}

}  // namespace optimizer
