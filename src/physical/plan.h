// Physical plans: the search's result, and emission's input.
#pragma once

#include <optional>

#include "cost/cost.h"
#include "ir/builder.h"
#include "physical/required.h"

namespace optimizer {

class PhysicalOperator;
struct SubqueryPlan;

// What an operator requires of one input, and how it reads that input.
struct InputUse {
  enum Mode : std::uint8_t {
    streamed,  // Row by row, as the operator's own rows are read.
    consumed,  // To its end, before the operator returns its first row.
    repeated,  // `runs` times from its start. `required.fraction` says how much of it one run reads.
  };
  Required required;
  Mode mode = streamed;
  double runs = 1;
  // A factor on `runs` that the search charges, as a premium for the risk of more runs than estimated.
  double risk_factor = 1;
  // The fraction of the rows that is expected to be read, if it is known more exactly than `required.fraction`.
  std::optional<float> expected_fraction{};
  // A lower bound on the cost of one run. If the step loses even at that cost, the search need not plan the input.
  double at_least = 0;

  // The factor on the input's cost, risk included, when `fraction` of the operator's rows are read.
  double weight(double fraction) const {
    const double charged = runs * risk_factor;
    return mode == repeated ? std::max(std::min(1.0, charged), charged * fraction) : charged;
  }
};

// What the search adds to the cost of an operator that an `enable_*` setting has switched off, like the stock planner's
// `disable_cost`.
constexpr double disabled_penalty = 1e10;

// A physical operator, priced for one requirement. All of this is known before its inputs are planned.
struct Step {
  const PhysicalOperator* op;
  Price price;  // Of the operator alone.
  Vec<InputUse> inputs;
  Vec<const SubqueryPlan*> subqueries{};  // The plans of the subqueries in its expressions.
  bool disabled = false;                  // By an `enable_*` setting.
  bool parallel_safe = true;
  bool defies_hint = false;
  bool misses_outline = false;  // The outline that is required has no plan for one of its subqueries.
};

// What an implementation rule has made: an operator, and the logical operators that it stands for, from the top down.
struct Implementation {
  const PhysicalOperator* op;
  Span<Rel> covered;
};

// A step together with the plans of its inputs.
struct PhysicalPlan {
  Step step;
  // The implementation rule's result that the step comes from. Null for an enforcer or an adaptive operator.
  const Implementation* implementation;
  Rel rel;    // The logical operators that it implements, over trees that stand for its inputs.
  Rel group;  // The normal form of its memo group, for the estimates and properties of its rows.
  Span<const PhysicalPlan*> inputs;
  Required required;
  double rows = 1;            // For each process.
  Cost cost;                  // The expected cost, including the inputs'.
  double cost_with_risk = 0;  // Of reading `required.fraction` of the rows.
  double goal = 0;            // What the search minimises: the cost with risk, plus the penalties of disabled steps.
  bool parallel_safe = true;
  // The search's own plan, if this is a copy of it whose inputs have been made adaptive.
  const PhysicalPlan* original = nullptr;

  bool is_enforcer() const { return implementation == nullptr; }
  const PhysicalOperator& op() const { return *step.op; }
  const PhysicalPlan& input(std::size_t index = 0) const { return *inputs[index]; }

  // Works out `cost`, `cost_with_risk` and `parallel_safe` from the step and the inputs.
  void add_up_inputs();
};

// The plan as an indented tree, one operator to a line.
String to_text(const Builder& build, const PhysicalPlan& plan);

}  // namespace optimizer
