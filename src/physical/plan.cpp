#include "physical/plan.h"

#include <algorithm>
#include <cmath>

#include "base/interrupt.h"
#include "ir/print.h"

namespace optimizer {
namespace {

String describe(const Builder& build, const PhysicalPlan& plan) {
  const Step& step = plan.step;
  String text = step.parallel_aware ? "parallel " : "";
  if (is_enforcer(step.algorithm)) {
    text += name_of(step.algorithm);
    return plan.required.order.empty() ? text : text + " " + to_text(build, plan.required.order);
  }
  if (step.algorithm != Algorithm::direct) {
    constexpr const char* caches[] = {": ", " with material: ", " with memoize: "};
    text += String(name_of(step.algorithm)) + caches[static_cast<int>(step.cache)];
  }
  return text + to_text(build, *plan.rel->op);
}

void print(const Builder& build, const PhysicalPlan& plan, std::size_t depth, String& text) {
  check_interrupts();
  if (!is_enforcer(plan.step.algorithm) && plan.rel->is<Narrow>()) return print(build, plan.input(), depth, text);
  if (!text.empty()) text += '\n';
  text.append(2 * depth, ' ');
  text += describe(build, plan);
  for (const PhysicalPlan* input : plan.inputs) print(build, *input, depth + 1, text);
}

}  // namespace

float round_fraction(double fraction) {
  // Up to a half or a power of four, which errs towards reading more.
  if (fraction > 0.25) return fraction > 0.5 ? 1 : 0.5;
  return static_cast<float>(std::exp2(2 * std::ceil(std::log2(std::max(fraction, 1e-12)) / 2)));
}

float round_loops(double loops) {
  if (loops <= 1) return 1;
  return static_cast<float>(std::exp2(std::round(std::log2(std::min(loops, 1e9)))));
}

Cost total_cost(const Step& step, Span<const PhysicalPlan*> inputs) {
  Cost cost = step.cost;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const InputUse& use = step.inputs[i];
    const Cost& input = inputs[i]->cost;
    const double read = use.runs * (use.mode == InputUse::streamed ? input.total : input.at(use.required.fraction));
    cost.total += read;
    cost.startup += use.mode == InputUse::consumed ? read : std::min(1.0, use.runs) * input.startup;
  }
  return cost;
}

const char* name_of(Algorithm algorithm) {
  constexpr const char* names[] = {"direct", "nested-loop",      "hash",   "right-hash",  "merge", "hashed", "sorted",
                                   "sort",   "incremental-sort", "gather", "gather-merge"};
  return names[static_cast<int>(algorithm)];
}

String to_text(const Builder& build, const PhysicalPlan& plan) {
  String text;
  print(build, plan, 0, text);
  return text;
}

}  // namespace optimizer
