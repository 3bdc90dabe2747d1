#include "physical/range_keys.h"

#include <algorithm>

#include "ir/predicate.h"
#include "stats/range_estimate.h"

namespace optimizer {
namespace {

bool is_stored(ScalarRef value) {
  return value->is(ScalarKind::relabel) ? is_stored(value->args[0]) : value->is(ScalarKind::column);
}

// Whether a B-tree might serve both inequalities, which must be plain comparisons of one value. An index on `(lo, hi)`
// is searched by `lo` alone, and half of it is read.
bool has_ordered_index(const Scan& lookup, int attribute, const RangeCondition& range, std::size_t side) {
  const auto is_plain = [](const Inequality& test) { return test.is_exact && test.source->is(ScalarKind::comparison); };
  if (!range.is_point(side) || !std::ranges::all_of(range.limits, is_plain)) return false;
  return is_stored(range.low(side).value) ? lookup.may_sort_by(attribute)
                                          : contains(lookup.table->sorted_expressions, attribute);
}

// Whether an index such as a GiST might serve an operator such as `&&`. None finds points by a value of a range type.
bool has_unordered_index(const Table& table, int attribute, const RangeCondition& range, std::size_t side) {
  const ScalarRef test = range.limits[0].source;
  if (test != range.limits[1].source || !test->is(ScalarKind::comparison) ||
      test->function->comparison != Comparison::other ||
      (range.is_point(side) && range.low(1 - side).reading != Reading::value))
    return false;
  return contains(table.coarsely_searchable, attribute) ||
         (!is_stored(range.low(side).value) && contains(table.sorted_expressions, attribute));
}

bool has_index_for_both_ends(Estimator& estimator, const RangeCondition& range, std::size_t side, ScalarRef on,
                             Span<Rel> inputs) {
  return std::ranges::any_of(inputs, [&](Rel input) {
    const ColumnSet read = range.low(side).value->columns & input->columns;
    if (read.empty()) return false;
    const ColumnStats stats = estimator.column(input, read.first());
    if (stats.source == nullptr || !stats.source->is<Scan>()) return false;
    // The join's other conjuncts may supply the leading keys of an index.
    Scan lookup = stats.source->as<Scan>();
    lookup.filter = estimator.builder().all_of({lookup.filter, on});
    return has_ordered_index(lookup, stats.attribute, range, side) ||
           has_unordered_index(*lookup.table, stats.attribute, range, side);
  });
}

}  // namespace

const RangeKeys* find_range_keys(CostModel& model, ScalarRef on, Span<Rel> left, Span<Rel> right) {
  const Span<Rel> sides[] = {left, right};
  ColumnSet columns[2];
  Vec<Rel> inputs;
  for (const std::size_t side : {0, 1}) {
    for (const Rel input : sides[side]) columns[side] |= input->columns;
    append(inputs, sides[side]);
  }
  const auto range = find_range_condition(model.estimator.builder(), conjuncts(on), columns[0], columns[1]);
  if (!range) return nullptr;

  auto* keys = make<RangeKeys>(*range);
  for (const ScalarRef conjunct : conjuncts(on)) {
    if (!range->decides(conjunct) && !hash_key(conjunct, columns[0], columns[1])) keys->residual.push_back(conjunct);
  }
  keys->selectivity = range_selectivity(model.estimator, *range, on, inputs);
  const Type& type = *range->low(0).value->type;
  if (type.collation != 0 || type.width > 8) keys->key_weight = model.settings.costs.executor.wide_key_weight;
  for (const std::size_t side : {0, 1})
    keys->is_indexed[side] = has_index_for_both_ends(model.estimator, *range, side, on, sides[side]);
  return keys;
}

bool finds_matches_last(Rel lookup) {
  const auto* scan = lookup->try_as<Scan>();
  if (scan == nullptr || lookup->outer.empty() || conjuncts(scan->filter).size() < 2) return false;
  const ColumnSet own = columns_of(scan->attributes);
  const ColumnSet equated = equated_columns(scan->filter, own);
  ColumnSet low_ends;
  ColumnSet high_ends;  // The columns of any other condition on an outer value.
  for (const ScalarRef conjunct : conjuncts(scan->filter)) {
    if (!conjunct->columns.intersects(lookup->outer)) continue;
    const auto limit = restriction_on(conjunct, own);
    const bool is_low =
        limit && (limit->comparison == Comparison::less || limit->comparison == Comparison::less_or_equal);
    (is_low ? low_ends : high_ends) |= (conjunct->columns & own) - equated;
  }
  // For each index, the first key that has no fixed value.
  ColumnSet searched;
  for (const Vec<int>& index : scan->table->sorted) {
    for (const int number : index) {
      const auto key = std::ranges::find(scan->attributes, number, &Attribute::number);
      if (key == scan->attributes.end()) break;
      searched.add(key->column);
      if (!equated.contains(key->column)) break;
    }
  }
  return !high_ends.empty() && searched.intersects(low_ends) && !searched.intersects(high_ends);
}

}  // namespace optimizer
