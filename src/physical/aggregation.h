// What the hashed and the sorted aggregate have in common.
#pragma once

#include "physical/operator.h"

namespace optimizer {

// Whether the aggregate may run with the required distribution. Groups that are formed from one process's part of the
// rows are incomplete, so only a partial aggregate may form them.
bool suits_distribution(const Aggregate& aggregate, const Required& required);

// How many groups each input row belongs to: one for each grouping set.
double groups_per_row(const Aggregate& aggregate);

// The order of the call's own ORDER BY, if that is by columns of the aggregate's input. Otherwise empty.
Vec<SortKey> order_of_call(ScalarRef call, const ColumnSet& input);

// The price of the aggregate calls and of returning the groups, without finding each row's group. The rows of a group
// come in the order `presorted`.
Price price_of_calls(const Aggregate& aggregate, Costing& costing, Span<SortKey> presorted = {});

// The base of both aggregate operators.
template <class Self>
class PhysicalAggregate : public Physical<Self> {
 public:
  explicit PhysicalAggregate(const Aggregate& logical) : logical(logical) {}

  String text(const Builder& build, const PhysicalPlan& plan) const final {
    return labelled(this->name(), build, plan);
  }

  // Without keys, or with an empty grouping set, an aggregate returns a row even for no input.
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const final {
    return !logical.keys.empty() && logical.grouping_sets.empty() ? std::optional(0.0) : std::nullopt;
  }

  const Aggregate& logical;

 protected:
  ~PhysicalAggregate() = default;
};

}  // namespace optimizer
