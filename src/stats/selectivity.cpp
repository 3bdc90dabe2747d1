// The selectivity of predicates above the scans.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "stats/equality.h"

namespace optimizer {

// The estimates for `scalar`, if it is a column of one of the inputs, perhaps under a binary-compatible cast.
std::optional<ColumnStats> Estimator::find_column(Span<Rel> inputs, ScalarRef scalar) {
  while (scalar->is(ScalarKind::relabel)) scalar = scalar->args[0];
  if (!scalar->is(ScalarKind::column)) return std::nullopt;
  for (const Rel input : inputs) {
    if (input->columns.contains(scalar->column)) return column(input, scalar->column);
  }
  return std::nullopt;
}

// The server's selectivity for a predicate. Nothing unless all the input columns that it reads come from one scan.
std::optional<double> Estimator::ask_server(ScalarRef predicate, Span<Rel> inputs) {
  if (predicate->has(Features::has_subplan)) return std::nullopt;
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

// The selectivity of comparing row_number(), rank() or count(*) with an integer constant. Nothing for other predicates.
std::optional<double> Estimator::counter_selectivity(ScalarRef predicate, Span<Rel> inputs) {
  const auto bound = restriction_on(predicate, predicate->columns);
  const auto limit = bound ? integer_value(bound->value) : std::nullopt;
  const auto stats = limit ? find_column(inputs, build_.column(bound->column)) : std::nullopt;
  if (!stats || bound->comparison == Comparison::other) return std::nullopt;
  const Rel source = stats->source;
  if (!source->is<Window>() && !source->is<Aggregate>()) return std::nullopt;
  const Vec<Item>& calls = source->is<Window>() ? source->as<Window>().calls : source->as<Aggregate>().calls;
  const auto call = std::ranges::find(calls, bound->column, &Item::column);
  if (call == calls.end()) return std::nullopt;
  const Function& function = *call->value->function;
  const bool counts_rows = source->is<Aggregate>() &&
                           function.aggregate.name == AggregateProperties::Name::count_rows &&
                           source->as<Aggregate>().phase == AggregatePhase::whole;
  if (function.rank != Rank::row_number && function.rank != Rank::rank && !counts_rows) return std::nullopt;

  // The fraction of rows whose value exceeds `number`. Both ranks and counts start at one. Ranks are uniform within a
  // partition, and group sizes are assumed to be geometrically distributed.
  const auto fraction_above = [&](double number) {
    if (!counts_rows) return std::clamp(1 - number / stats->domain, 0.0, 1.0);
    return std::pow(std::max(0.0, 1 - rows(source) / rows(source->input())), std::max(number, 0.0));
  };
  const double above = fraction_above(double(*limit));
  const double from = fraction_above(double(*limit) - 1);
  const double by_comparison[] = {0, 1 - from, 1 - above, from - above, from, above};
  return std::max(by_comparison[static_cast<int>(bound->comparison)],
                  counts_rows ? costs().estimates.least_count_selectivity : 0);
}

// The selectivity of a comparison that the server cannot estimate, as it reads several tables or a computed column.
double Estimator::comparison_selectivity(ScalarRef predicate, Span<Rel> inputs) {
  if (const auto fraction = counter_selectivity(predicate, inputs)) return *fraction;
  if (predicate->function->comparison != Comparison::equal && !predicate->function->hashable) {
    return predicate->function->is_inequality ? costs().estimates.not_equal_selectivity
                                              : costs().estimates.range_selectivity;
  }
  const auto only_input_of = [&](ScalarRef operand) -> Rel {
    const auto holds = [&](Rel input) {
      return !operand->columns.empty() && operand->columns.is_subset_of(input->columns);
    };
    const auto found = std::ranges::find_if(inputs, holds);
    return found == inputs.end() ? nullptr : *found;
  };
  const Rel left = only_input_of(predicate->args[0]);
  const Rel right = only_input_of(predicate->args[1]);
  if (left != nullptr && right != nullptr && left != right)
    return equality_selectivity(*this, left, predicate->args[0], right, predicate->args[1]);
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
    return 1;  // It passes all rows or none, and the plan must be good for the case that it passes all.
  }
  const bool tests_null = predicate->is(ScalarKind::is_null);
  if (tests_null || predicate->is(ScalarKind::is_not_null)) {
    // The nulls may be those of an outer join, which pg_statistic knows nothing about.
    const auto stats = find_column(inputs, predicate->args[0]);
    const double nulls = std::max(stats ? stats->null_fraction : 0, costs().estimates.in_list_selectivity);
    return tests_null ? nulls : 1 - nulls;
  }
  if (const auto answer = ask_server(predicate, inputs)) return *answer;

  double result = 1;
  const auto of_operand = [&](ScalarRef operand) {
    return std::min(selectivity(operand, inputs), costs().estimates.largest_operand_selectivity);
  };
  switch (predicate->kind) {
    case ScalarKind::and_of:
      for (const ScalarRef arg : predicate->args) result *= selectivity(arg, inputs);
      return result;
    case ScalarKind::or_of:
      for (const ScalarRef arg : predicate->args) result *= 1 - of_operand(arg);
      return 1 - result;
    case ScalarKind::not_of: return 1 - of_operand(predicate->args[0]);
    case ScalarKind::comparison: return comparison_selectivity(predicate, inputs);
    case ScalarKind::call:
      return predicate->function->in_list ? costs().estimates.in_list_selectivity : costs().estimates.range_selectivity;
    default: return costs().estimates.boolean_selectivity;
  }
}

}  // namespace optimizer
