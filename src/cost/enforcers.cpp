// Sorting and gathering: the steps that give a plan a property that it lacks.
#include <algorithm>

#include "cost/executor_model.h"
#include "physical/order.h"

namespace optimizer {
namespace {

void add_sort(const Costing& costing) {
  const Required& required = costing.required;
  const Size size = costing.model.size(costing.group, required);
  const double wanted = required.bounded ? std::max(1.0, required.fraction * size.rows) : size.rows;
  const Cost cost = costing.model.formulas.sort(size, wanted, costing.model.key_shapes(costing.group, required.order));
  Step& step = costing.add(Algorithm::sort, cost, {{required.unordered().read_whole(), InputUse::consumed}});
  step.disabled = !costing.enabled().sort;
}

// How many leading keys the rows might come sorted by without a Sort.
std::size_t likely_presorted_keys(const Costing& costing) {
  const Span<SortKey> order = costing.required.order;
  Rel source = costing.group;
  while (source->is<Project>() || source->is<Filter>()) source = source->input();
  Vec<SortKey> natural;
  if (const auto* window = source->try_as<Window>()) {
    natural = window->partition;
    append(natural, window->order);
  }
  if (const auto* sort = source->try_as<Sort>()) natural = sort->order;
  if (const auto* limit = source->try_as<Limit>()) natural = limit->order;
  const std::size_t shared = std::ranges::mismatch(order, natural).in1 - order.begin();
  return shared > 0 || !costing.model.may_come_sorted(costing.group, order[0].column) ? shared : 1;
}

void add_incremental_sort(const Costing& costing) {
  const Required& required = costing.required;
  if (!costing.enabled().incremental_sort || required.order.size() < 2) return;
  const std::size_t presorted = likely_presorted_keys(costing);
  if (presorted == 0 || presorted == required.order.size()) return;
  const Span<SortKey> prefix(required.order.data(), presorted);
  const Size size = costing.model.size(costing.group, required);
  const double groups = std::min(size.rows, costing.model.estimator.groups(costing.group, columns_of(prefix)));
  // A whole group is read before its first row comes out.
  Required input = required.ordered_by(prefix);
  input.fraction = std::max(required.fraction, round_fraction(1 / groups));
  const Span<SortKey> rest(required.order.data() + presorted, required.order.size() - presorted);
  const Cost cost =
      costing.model.formulas.incremental_sort(size, groups, costing.model.key_shapes(costing.group, rest));
  Step& step = costing.add(Algorithm::incremental_sort, cost, {{input}});
  step.presorted_keys = presorted;
}

// Sorting it again by fewer keys would lose the rest of its order, which an aggregate above may count on.
bool is_sorted_subquery(Rel group, Span<SortKey> order) {
  Rel source = group;
  while (source->is<Project>() || source->is<Filter>()) source = source->input();
  return source->is<Sort>() && columns_of(order).is_subset_of(source->columns) &&
         order_satisfies(source, source->as<Sort>().order, order);
}

void add_gather(const Costing& costing) {
  const Stats& stats = costing.model.estimator.stats(costing.group);
  if (costing.required.distribution != Distribution::single || stats.workers == 0) return;
  Required share = costing.required;
  share.distribution = Distribution::partial;
  share.workers = stats.workers;
  const bool merges = !share.order.empty();
  Step& step = costing.add(merges ? Algorithm::gather_merge : Algorithm::gather,
                           costing.model.formulas.gather(stats.rows, merges ? stats.workers + 1 : 1), {{share}});
  step.disabled = merges && !costing.enabled().gather_merge;
  step.parallel_safe = false;
}

}  // namespace

void ExecutorModel::add_enforcers(Rel group, const Required& required, Vec<Step>& out) {
  const Costing costing{*this, group, group, required, out};
  if (!required.order.empty() && !is_sorted_subquery(group, required.order)) {
    add_sort(costing);
    add_incremental_sort(costing);
  }
  add_gather(costing);
}

}  // namespace optimizer
