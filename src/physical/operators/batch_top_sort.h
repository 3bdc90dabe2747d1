// The enforcer of an order under a LIMIT, for an input in batches. It drops the rows whose first key is not among the
// best so far, before their other columns are made, and sorts the few that remain.
#pragma once

#include "physical/operators/full_sort.h"

namespace optimizer {

class BatchTopSort final : public Enforcer<BatchTopSort, 15> {
 public:
  const char* name() const override { return "batch-top-sort"; }

  bool delivers(const Costing& costing) const override {
    const double bound = costing.required.bound;
    const double rows = costing.input_size().rows;
    const CostParameters::Promise& promise = costing.costs().promise;
    const bool is_promising = rows >= promise.rows_for_batches && rows >= promise.rows_per_skip * bound;
    return bound > 0 && costing.model.settings.batch && (is_promising || costing.required.outline != nullptr) &&
           FullSort::may_sort(costing) && !costing.output.rel->has(Features::is_volatile);
  }
  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.unordered().read_whole().in(Format::batches), InputUse::consumed}};
  }

  // In random order, the first n keys change about n ln(rows / n) times. Rows that tie on the first key all pass.
  Price cost(Costing& costing) const override {
    const Required& required = costing.required;
    const CostParameters& costs = costing.costs();
    const Size input = costing.input_size();
    const double ties =
        input.rows / costing.model.estimator.column(costing.output.rel, required.order[0].column).distinct;
    const Size kept{std::min(input.rows, std::max<double>(required.bound, ties) *
                                             (1 + std::log(std::max(1.0, input.rows / required.bound)))),
                    input.width};
    const Formulas& formulas = costing.model.formulas;
    const double filtering = (costs.batch.setup_tuples + input.rows * costs.batch.match_tuples) * costs.cpu_tuple;
    return streaming(filtering + formulas.change_format(kept)).up_front() +
           Price{formulas.sort(kept, required.bound, costing.model.key_shapes(costing.output.rel, required.order))};
  }
  bool is_enabled(const Costing& costing) const override { return costing.enabled().sort; }
};

inline const bool has_batch_top_sort = BatchTopSort::enlist();

}  // namespace optimizer
