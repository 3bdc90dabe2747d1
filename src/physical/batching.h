// What the batch operators have in common. Each can return batches to another batch operator, or rows to any other
// operator at a further cost. None keeps an order.
#pragma once

#include "physical/operator.h"

namespace optimizer {

// Whether an operator that works ahead of its reader, a batch at a time, can meet the requirement.
inline bool may_work_ahead(const Required& required) { return !required.may_stop() && !required.needs_position; }

// The fixed cost of a batch operator, and that of handing out rows if those are what is required.
Price batch_overhead(const CostModel& model, const Required& required, Size output);

// Like Costing::evaluate, for an expression that runs over batches.
Price evaluate_in_batches(Costing& costing, ScalarRef scalar, double rows);

// The base of a batch operator other than a join.
template <class Self>
class BatchOperator : public Physical<Self> {
 public:
  bool can_return_batches() const final { return true; }
  String text(const Builder& build, const PhysicalPlan& plan) const final {
    return labelled(this->name(), build, plan);
  }

 protected:
  ~BatchOperator() = default;

  static Price overhead(const Costing& costing) {
    return batch_overhead(costing.model, costing.required, {costing.rows(), costing.output.stats.width});
  }
};

}  // namespace optimizer
