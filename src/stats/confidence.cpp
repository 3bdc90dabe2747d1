// Estimates how far each row count may be off, and decides whether the statement is worth sampling for.
#include "base/interrupt.h"
#include "hints/guide.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// Whether walking an index might deliver the relation's first rows in the order of this column, with no operator above
// the scan that reads all of its input first.
bool may_stream_in_order(Rel rel, ColumnId column) {
  while (!rel->is<Scan>()) {
    const auto input = std::ranges::find_if(rel->inputs, [&](Rel below) { return below->columns.contains(column); });
    const bool streams =
        rel->is<Project>() || rel->is<Narrow>() || rel->is<Filter>() || rel->is<Apply>() || is_flattenable(rel);
    if (!streams || input == rel->inputs.end()) return false;
    rel = *input;
  }
  const Scan& scan = rel->as<Scan>();
  const auto attribute = std::ranges::find(scan.attributes, column, &Attribute::column);
  return attribute != scan.attributes.end() && scan.may_sort_by(attribute->number);
}

}  // namespace

double Estimator::row_uncertainty(Rel rel, double rows) {
  const double guessed_uncertainty = costs().risk.guessed_uncertainty;
  if (rel->is<Scan>()) {
    return rel->outer.empty() ? std::max(1.0, scans_.rows(rel).plausible / rows) : 1;
  }
  if (const auto* scan = rel->try_as<CteScan>()) {
    const CteSource* source = source_of(scan->cte, scan->recursive);
    return source == nullptr || scan->recursive ? guessed_uncertainty : stats(source->rel).row_uncertainty;
  }
  if (rel->is<With>()) return stats(rel->right()).row_uncertainty;
  // Take the inputs' largest uncertainty, not their product, as their errors seldom all point one way.
  double highest = rel->is<Generate>() || rel->is<ProjectSet>() || rel->is<RecursiveUnion>() ? guessed_uncertainty : 1;
  for (const Rel input : rel->inputs) highest = std::max(highest, stats(input).row_uncertainty);
  if (rel->is<Filter>()) return highest * std::sqrt(std::max(1.0, this->rows(rel->input()) / rows));
  if (rel->is<Aggregate>() || rel->is<Limit>()) return std::clamp(rel->properties().max_rows / rows, 1.0, highest);
  return highest;
}

double worst_case_rows(double rows, double uncertainty, const CostParameters& costs) {
  const CostParameters::Risk& risk = costs.risk;
  return rows * (risk.loop_rows_factor + risk.chance_of_surprise * (uncertainty - 1));
}

bool Estimator::may_be_empty(Rel rel) {
  if (rel->is<Filter>()) return rel->input()->is<Aggregate>();
  if (!rel->is<Scan>() || !rel->outer.empty()) return false;
  return scans_.may_be_empty(rel);
}

bool Estimator::repays_replanning(Rel rel) {
  if (!rel->is<Scan>() || (guide() != nullptr && guide()->binds())) return true;
  const ScanEstimate plain = stored_estimate(rel);
  return !plain.is_expensive_to_plan(settings_.costs) || plain.cost > plain.planning_cost;
}

bool Estimator::may_walk_index(Rel rel, Span<SortKey> order) {
  if (order.empty()) return false;
  const ColumnStats leading = column(rel, order[0].column);
  return leading.source->is<Scan>() && leading.source->as<Scan>().may_sort_by(leading.attribute);
}

// A guess at the cost of the tree's best plan, made before the search. A join costs the lesser of two plans: reading
// all its inputs, or reading those that no index serves (at least the cheapest one) and looking up the rest.
double Estimator::rough_cost(Rel rel) {
  check_interrupts();
  if (rel->is<Scan>()) return rel->outer.empty() ? stored_estimate(rel).cost : 0;
  double sum = 0;
  double cheapest = INFINITY;
  double unindexed = 0;
  for (const Rel input : rel->inputs) {
    const double cost = rough_cost(input);
    const auto reaches_index = [&](ScalarRef on) { return input->is<Scan>() && input->as<Scan>().may_search_by(on); };
    if (std::ranges::none_of(rel->op->scalars, reaches_index)) unindexed += cost;
    sum += cost;
    cheapest = std::min(cheapest, cost);
  }
  if (rel->is<Join>() || rel->is<MultiJoin>()) {
    const double look_up = settings_.costs.effort.rough_lookup_tuples * settings_.costs.cpu_tuple;
    sum = std::min(sum, std::max(cheapest, unindexed) +
                            rows(rel) * stats(rel).row_uncertainty * double(rel->inputs.size()) * look_up) +
          rows(rel) * settings_.costs.cpu_tuple;
  }
  // A LIMIT pays only for the rows that it reads, unless they have to be sorted.
  const auto* limit = rel->try_as<Limit>();
  if (limit != nullptr && (limit->order.empty() || may_stream_in_order(rel->input(), limit->order[0].column)))
    sum *= std::min(1.0, (rows(rel) + double(integer_value(limit->offset).value_or(0))) / rows(rel->input()));
  for (const ScalarRef scalar : rel->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { sum += rough_cost(found->subquery); });
  return sum;
}

// This is decided once for the whole statement, so that no estimate depends on the order in which they are asked for.
void Estimator::consider_sampling(Rel statement) {
  if (!settings_.sampling) return;
  const double cost = rough_cost(statement);
  if (cost < costs().effort.cost_worth_sampling || !scans_.allow_sampling(cost * costs().effort.fraction_of_run_time))
    return;
  std::ranges::fill(stats_, nullptr);
  for (auto& columns : columns_) columns.clear();
}

}  // namespace optimizer
