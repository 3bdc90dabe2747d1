// An enforcer for rows that come sorted by the leading keys of the required order. It sorts one group at a time.
#pragma once

#include <algorithm>

#include "physical/operators/full_sort.h"

namespace optimizer {

class IncrementalSort final : public Enforcer<IncrementalSort, 20> {
 public:
  const char* name() const override { return "incremental-sort"; }

  const IncrementalSort* specialise(const Costing& costing) const override {
    const Span<SortKey> order = costing.required.order;
    if (!costing.enabled().incremental_sort || order.size() < 2 || !FullSort::may_sort(costing)) return nullptr;
    std::size_t presorted = std::ranges::mismatch(order, costing.output.natural_order).in1 - order.begin();
    if (presorted == 0 && costing.model.may_come_sorted(costing.output.rel, order[0].column)) presorted = 1;
    if (presorted == 0 || presorted == order.size()) return nullptr;

    auto* sort = make<IncrementalSort>();
    sort->presorted_keys = Span<SortKey>(order.data(), presorted);
    sort->groups_ =
        std::min(costing.rows(), costing.model.estimator.groups(costing.output.rel, columns_of(sort->presorted_keys)));
    return sort;
  }

  bool delivers(const Costing&) const override { return !presorted_keys.empty(); }

  Vec<InputUse> requirements(const Costing& costing) const override {
    Required input = costing.required.ordered_by(presorted_keys);
    input.is_presort_for_limit = costing.required.bound > 0;
    // A whole group is read before its first row is returned.
    input.fraction = std::max(input.fraction, round_fraction(1 / groups_));
    return {{input}};
  }

  Price cost(Costing& costing) const override {
    const Span<SortKey> order = costing.required.order;
    const Span<SortKey> rest(order.data() + presorted_keys.size(), order.size() - presorted_keys.size());
    CostModel& model = costing.model;
    return {model.formulas.incremental_sort(costing.input_size(), groups_, model.key_shapes(costing.output.rel, rest))};
  }

  Span<SortKey> presorted_keys;

 private:
  double groups_ = 1;
};

inline const bool has_incremental_sort = IncrementalSort::enlist();

}  // namespace optimizer
