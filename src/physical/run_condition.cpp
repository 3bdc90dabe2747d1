#include "physical/run_condition.h"

#include "ir/predicate.h"
#include "ir/properties.h"

namespace optimizer {

double fraction_before_run_condition(Estimator& estimator, Rel rel, ScalarRef predicate) {
  const auto* window = rel->try_as<Window>();
  if (window == nullptr || !window->partition.empty() || window->order.empty()) return 1;
  double fraction = 1;
  for (const ScalarRef conjunct : conjuncts(predicate)) {
    const auto bound = restriction_on(conjunct, columns_of(window->calls));
    if (!bound || bound->comparison == Comparison::other || bound->comparison > Comparison::equal) continue;
    const Function& call = *std::ranges::find(window->calls, bound->column, &Item::column)->value->function;
    const auto highest = integer_value(bound->value);
    if (!highest || (call.rank == Rank::none && !(call.counts && window->frame->starts_at_first_row))) continue;
    // The executor reads the peers of the first row that fails, too.
    const double peer_groups = estimator.groups(rel, columns_of(window->order));
    const double steps = call.rank == Rank::dense_rank ? peer_groups : estimator.rows(rel);
    fraction = std::min(fraction, std::max(0.0, static_cast<double>(*highest)) / steps + 1 / peer_groups);
  }
  return fraction;
}

}  // namespace optimizer
