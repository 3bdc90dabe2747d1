// The context in which the search asks a physical operator whether it can produce a group's rows under one requirement,
// and at what price.
#pragma once

#include "physical/cost_model.h"

namespace optimizer {

class Costing {
 public:
  // With `tries_unpromising`, an operator also offers the variants that it expects to lose.
  Costing(CostModel& model, const Derived& output, Span<const Derived*> inputs, const Required& required,
          bool tries_unpromising)
      : model(model), output(output), inputs(inputs), required(required), tries_unpromising(tries_unpromising) {}

  const CostParameters& costs() const { return model.settings.costs; }
  const EnabledMethods& enabled() const { return model.settings.enabled; }
  const Derived& input(std::size_t index = 0) const { return *inputs[index]; }

  // The rows that one process returns, and the rows that it reads of an input that is distributed like the output.
  double rows() const { return model.rows_per_process(output.stats.rows, required); }
  Size input_size(std::size_t index = 0) const {
    return {model.rows_per_process(input(index).stats.rows, required), input(index).stats.width};
  }

  // Whether output rows in this order meet the requirement.
  bool is_met_by(Span<SortKey> order) const;

  // The requirement restated for an input whose order the operator keeps. Nothing if, for some required sort key, the
  // input has neither that column nor an equal one.
  std::optional<Required> passed_to(std::size_t index = 0) const;

  // The price of evaluating expressions `calls` times. This plans their subqueries for that many calls.
  Price evaluate(ScalarRef scalar, double calls);
  Price evaluate(Span<ScalarRef> scalars, double calls);
  Price evaluate(Span<Item> items, double calls);

  // Makes a step, which takes over the subquery plans that `evaluate` has made since the last step.
  Step make_step(const PhysicalOperator* op, Price price, Vec<InputUse> uses, bool is_enabled);

  CostModel& model;
  const Derived& output;
  Span<const Derived*> inputs;
  const Required& required;
  bool tries_unpromising;

 private:
  Vec<const SubqueryPlan*> subqueries_;
  bool misses_outline_ = false;
};

}  // namespace optimizer
