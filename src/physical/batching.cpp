#include "physical/batching.h"

namespace optimizer {

Price batch_overhead(const CostModel& model, const Required& required, Size output) {
  const double setup = model.settings.costs.batch.setup_tuples * model.settings.costs.cpu_tuple;
  return {{setup, setup + (required.wants_batches() ? 0 : model.formulas.change_format(output))}};
}

Price evaluate_in_batches(Costing& costing, ScalarRef scalar, double rows) {
  return costing.evaluate(scalar, rows) +
         streaming(rows * (costing.model.formulas.in_batches(scalar->cost) - scalar->cost));
}

}  // namespace optimizer
