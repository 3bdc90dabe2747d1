// The selectivity of predicates above the scans.
#include <algorithm>

#include "base/interrupt.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// The stock planner's guesses, where nothing better is known.
constexpr double range_guess = 1.0 / 3;
constexpr double boolean_guess = 0.5;
constexpr double in_list_guess = 0.1;

}  // namespace

std::optional<ColumnStats> Estimator::find_column(Span<Rel> inputs, ScalarRef scalar) {
  while (scalar->is(ScalarKind::relabel)) scalar = scalar->args[0];
  if (!scalar->is(ScalarKind::column)) return std::nullopt;
  for (const Rel input : inputs) {
    if (input->columns.contains(scalar->column)) return column(input, scalar->column);
  }
  return std::nullopt;
}

// Works for a predicate whose columns all come from one table.
std::optional<double> Estimator::ask_server(ScalarRef predicate, Span<Rel> inputs) {
  if (predicate->has(Traits::has_subplan)) return std::nullopt;
  std::optional<ColumnStats> first;
  Vec<Attribute> attributes;
  for (const ColumnId id : predicate->columns) {
    const auto stats = find_column(inputs, build_.column(id));
    if (!stats) continue;
    if (!first) first = stats;
    if (stats->table == nullptr || stats->table != first->table || stats->source != first->source) return std::nullopt;
    attributes.push_back({id, stats->attribute});
  }
  if (!first) return std::nullopt;
  return statistics_.selectivity(*first->table, predicate, attributes);
}

double Estimator::comparison_selectivity(ScalarRef predicate, Span<Rel> inputs) {
  if (predicate->function->comparison != Comparison::equal && !predicate->function->hashable) {
    return predicate->function->is_inequality ? 0.9 : range_guess;
  }
  double distinct = 1;
  for (const ScalarRef operand : predicate->args) {
    for (const Rel input : inputs) {
      if (operand->columns.intersects(input->columns))
        distinct = std::max(distinct, expression(input, operand).distinct);
    }
  }
  return 1 / distinct;
}

double Estimator::selectivity(ScalarRef predicate, Span<Rel> inputs) {
  check_interrupts();
  if (predicate->is_literal()) return predicate->is(ScalarKind::true_value) ? 1 : 0;
  if (std::ranges::none_of(inputs, [&](Rel input) { return predicate->columns.intersects(input->columns); })) {
    return 1;  // It passes all rows or none, and a plan must be good for the first case.
  }
  const bool tests_null = predicate->is(ScalarKind::is_null);
  if (tests_null || predicate->is(ScalarKind::is_not_null)) {
    // The nulls may be those of an outer join, which pg_statistic knows nothing about.
    const auto stats = find_column(inputs, predicate->args[0]);
    const double nulls = std::max(stats ? stats->null_fraction : 0, in_list_guess);
    return tests_null ? nulls : 1 - nulls;
  }
  if (const auto answer = ask_server(predicate, inputs)) return *answer;

  double result = 1;
  switch (predicate->kind) {
    case ScalarKind::and_of:
      for (const ScalarRef arg : predicate->args) result *= selectivity(arg, inputs);
      return result;
    case ScalarKind::or_of:
      for (const ScalarRef arg : predicate->args) result *= 1 - std::min(selectivity(arg, inputs), 0.99);
      return 1 - result;
    case ScalarKind::not_of: return 1 - std::min(selectivity(predicate->args[0], inputs), 0.99);
    case ScalarKind::comparison: return comparison_selectivity(predicate, inputs);
    case ScalarKind::call: return predicate->function->in_list ? in_list_guess : range_guess;
    default: return boolean_guess;
  }
}

}  // namespace optimizer
