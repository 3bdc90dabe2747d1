// UNION ALL. It appends its inputs or, if an order is required, merges them. Below a Gather it may be a Parallel
// Append, which distributes the processes among the inputs.
#pragma once

#include <algorithm>
#include <cmath>

#include "physical/operator.h"

namespace optimizer {

class UnionAll final : public Direct<UnionAll, SetOp> {
 public:
  explicit UnionAll(const SetOp& set, bool is_parallel = false) : Direct(set), is_parallel(is_parallel) {}

  String text(const Builder& build, const PhysicalPlan& plan) const override {
    return (is_parallel ? "parallel " : "") + labelled("", build, plan);
  }

  bool can_return_batches() const override { return true; }

  const UnionAll* specialise(const Costing& costing) const override {
    const Required& required = costing.required;
    const bool is_parallel_append =
        required.is_partial() && required.order.empty() && costing.enabled().parallel_append;
    return is_parallel_append ? make<UnionAll>(logical, /*is_parallel=*/true) : this;
  }

  // Below a Gather, an input without a partial plan must run in one process only, which takes a Parallel Append.
  bool delivers(const Costing& costing) const override {
    const auto can_be_split = [](const Derived* arm) { return arm->stats.workers > 0; };
    return !costing.required.is_partial() || is_parallel || std::ranges::all_of(costing.inputs, can_be_split);
  }

  Vec<InputUse> requirements(const Costing& costing) const override {
    const Required& required = costing.required;
    // The arms may have far fewer rows than the estimate for the whole, which another form of it may have supplied.
    double rows_of_arms = 0;
    for (const Derived* arm : costing.inputs) rows_of_arms += arm->stats.rows;
    Required per_arm = required;
    if (required.fraction < 1)
      per_arm.fraction =
          round_fraction(required.fraction * std::max(1.0, std::floor(costing.output.stats.rows / rows_of_arms)));

    Vec<InputUse> arms;
    arms.reserve(costing.inputs.size());
    for (std::size_t i = 0; i < costing.inputs.size(); ++i) {
      if (required.is_partial() && costing.input(i).stats.workers == 0) {
        arms.push_back({required.all_rows(), InputUse::streamed, 1 / costing.model.processes(required)});
        continue;
      }
      Vec<SortKey> order = to_vec(required.order);
      for (SortKey& key : order) key.column = logical.input_columns[i][index_of(logical.columns, key.column)];
      arms.emplace_back(InputUse{per_arm}).required.order = keep(order);
    }
    return arms;
  }

  Price cost(Costing& costing) const override {
    const CostParameters& costs = costing.costs();
    if (costing.required.wants_batches()) return {};
    const Price appending = streaming(costing.rows() * costs.cpu_tuple / 2);
    if (costing.required.order.empty()) return appending;
    const auto arms = static_cast<double>(costing.inputs.size());
    return appending + streaming(arms * costs.executor.merge_append_tuples * costs.cpu_tuple).up_front() +
           streaming(costing.rows() * 2 * costs.cpu_operator * std::log2(arms));
  }

  bool is_parallel;
};

}  // namespace optimizer
