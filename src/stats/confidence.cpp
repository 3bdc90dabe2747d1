// How far each estimate can be trusted, and when it is worth reading some rows to do better.
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// For rows that come from a function or a recursion, where the estimate is a constant.
constexpr double guessed_uncertainty = 10;

// About three milliseconds, of which a sample of cached pages takes a twentieth.
constexpr double cost_worth_sampling = 500;

// Whether a join's rows are filtered by a total, or another value that no statistics describe.
bool tests_computed_column(Estimator& estimator, Rel rel) {
  const auto* join = rel->try_as<MultiJoin>();
  if (join == nullptr) return false;
  for (const ScalarRef conjunct : conjuncts(join->where)) {
    if (conjunct->is(ScalarKind::comparison) && conjunct->function->comparison == Comparison::equal) continue;
    for (const Rel input : rel->inputs) {
      for (const ColumnId column : conjunct->columns & input->columns) {
        if (estimator.column(input, column).table == nullptr) return true;
      }
    }
  }
  return false;
}

}  // namespace

double Estimator::spread(Rel rel, double rows) {
  if (rel->is<Scan>()) {
    return rel->outer.empty() ? std::max(1.0, scans_.rows(rel).plausible / rows) : 1;
  }
  if (const auto* scan = rel->try_as<CteScan>()) {
    const CteSource* source = source_of(scan->cte, scan->recursive);
    return source == nullptr || scan->recursive ? guessed_uncertainty : stats(source->rel).row_uncertainty;
  }
  if (rel->is<With>()) return stats(rel->right()).row_uncertainty;
  // The errors of several inputs seldom all point one way.
  double widest = rel->is<Generate>() || rel->is<ProjectSet>() || rel->is<RecursiveUnion>() ? guessed_uncertainty : 1;
  for (const Rel input : rel->inputs) widest = std::max(widest, stats(input).row_uncertainty);
  if (rel->is<Filter>()) return widest * std::sqrt(std::max(1.0, this->rows(rel->input()) / rows));
  if (rel->is<Aggregate>() || rel->is<Limit>()) return std::clamp(rel->properties().max_rows / rows, 1.0, widest);
  return widest;
}

// Even a confident estimate of a row or two is often too low.
double worst_case_rows(double rows, double spread) { return rows * (4 + chance_of_surprise * (spread - 1)) + 8; }

double loop_premium(double spread) { return std::clamp(chance_of_surprise * spread, 1.0, 10.0); }

double Estimator::cautious_rows(Rel rel) {
  const Stats& known = stats(rel);
  return std::max(known.rows, std::min(worst_case_rows(known.rows, known.row_uncertainty), rel->properties().max_rows));
}

bool Estimator::may_be_empty(Rel rel) {
  if (rel->is<Filter>()) return rel->input()->is<Aggregate>();
  if (!rel->is<Scan>() || !rel->outer.empty()) return false;
  return settings_.chaos_seed != 0 ? !rel->as<Scan>().filter->is_literal() : scans_.may_be_empty(rel);
}

bool Estimator::repays_replanning(Rel rel) {
  if (!rel->is<Scan>()) return true;
  const ScanEstimate plain = stored_estimate(rel);
  return !plain.is_expensive_to_plan() || plain.cost > plain.planning_cost;
}

double Estimator::doubt(Rel rel, double rows, double spread) {
  constexpr double mild = 1.0 / 64;
  constexpr double selective = 1.0 / 16;
  constexpr double guessed = 1.0 / 4;
  if (const auto* scan = rel->try_as<Scan>()) {
    if (scan->filter->is(ScalarKind::true_value)) return 0;
    if (spread >= guessed_uncertainty) return guessed;
    return rows < 0.05 * table_rows(rel) ? selective : mild;
  }
  // Nothing tells how many groups pass a HAVING, and it is often written to pick out very few.
  if (rel->is<Filter>() && rel->input()->is<Aggregate>()) return 1;
  double most = rel->is<Filter>() || tests_computed_column(*this, rel) ? guessed : 0;
  for (const Rel input : rel->inputs) most = std::max(most, stats(input).min_scan_fraction);
  return most;
}

double Estimator::min_scan_fraction_in_order(Rel rel, Span<SortKey> order) {
  const double doubt = stats(rel).min_scan_fraction;
  if (order.empty() || doubt == 0 || !rel->outer.empty()) return doubt;
  const ColumnStats leading = column(rel, order[0].column);
  if (leading.scan == nullptr) return doubt;
  return std::max(doubt, scans_.fraction_before_first_match(leading.scan, leading.attribute, order[0].descending));
}

// A join either reads all of its inputs, or starts from those that no index serves, or the cheapest, and looks up the
// rest.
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
    const double look_up = 100 * settings_.costs.cpu_tuple;
    sum = std::min(sum, std::max(cheapest, unindexed) +
                            rows(rel) * stats(rel).row_uncertainty * double(rel->inputs.size()) * look_up) +
          rows(rel) * settings_.costs.cpu_tuple;
  }
  if (rel->is<Limit>() && (rel->as<Limit>().order.empty() || stats(rel).min_scan_fraction == 0))
    sum *= rows(rel) / rows(rel->input());
  for (const ScalarRef scalar : rel->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { sum += rough_cost(found->subquery); });
  return sum;
}

// One decision for the whole statement, so that no estimate depends on which was asked for first.
void Estimator::consider_sampling(Rel statement) {
  if (!settings_.sampling || rough_cost(statement) < cost_worth_sampling || !scans_.allow_sampling()) return;
  std::ranges::fill(stats_, nullptr);
  for (auto& columns : columns_) columns.clear();
}

}  // namespace optimizer
