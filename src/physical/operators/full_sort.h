// The enforcer of an order: reads all of its input, and sorts it. Under a LIMIT it keeps only the first rows.
#pragma once

#include <algorithm>

#include "physical/operator.h"
#include "physical/order.h"

namespace optimizer {

class FullSort final : public Enforcer<FullSort, 10> {
 public:
  const char* name() const override { return "sort"; }

  bool delivers(const Costing& costing) const override { return may_sort(costing); }
  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.unordered().read_whole(), InputUse::consumed}};
  }
  Price cost(Costing& costing) const override {
    const Required& required = costing.required;
    const Size size = costing.input_size();
    const double wanted = required.bound > 0 ? std::min<double>(required.bound, size.rows) : size.rows;
    return {costing.model.formulas.sort(size, wanted, costing.model.key_shapes(costing.output.rel, required.order))};
  }
  bool is_enabled(const Costing& costing) const override { return costing.enabled().sort; }

  // Whether an order is required that a sort may supply. A sorted subquery that already has the order is not sorted
  // again: fewer keys would lose the rest of its order, on which an aggregate above may rely.
  static bool may_sort(const Costing& costing) {
    const Span<SortKey> order = costing.required.order;
    const Rel sorted = costing.output.sorted_subquery;
    return !order.empty() && !(sorted != nullptr && columns_of(order).is_subset_of(sorted->columns) &&
                               order_satisfies(sorted, costing.output.natural_order, order));
  }
};

inline const bool has_full_sort = FullSort::enlist();

}  // namespace optimizer
