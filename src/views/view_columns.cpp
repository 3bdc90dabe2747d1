#include "views/view_columns.h"

#include <algorithm>

#include "algebra/calendar.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/push_down.h"

namespace optimizer::views {

ViewColumns::ViewColumns(Builder& build, const AlignedView& view, bool is_grouped, Span<ColumnId> columns,
                         Compensations& compensations)
    : build_(build),
      view_(view),
      is_grouped_(is_grouped),
      columns_(columns),
      compensations_(compensations),
      premises_(build, view.known, view.not_null) {
  for (const ScalarRef output : view.outputs) canonical_outputs_.push_back(premises_.canonical(output));
}

// Whether the output has the same value for every row behind a row of the view. In `SELECT scale(price) ... GROUP BY
// price` it does not: the view stores the scale of just one row of each group.
bool ViewColumns::is_row_value(std::size_t output) const {
  const auto is_exact = [](ScalarRef key) { return key->type->equal_is_identical; };
  return !is_grouped_ || contains(view_.keys, view_.outputs[output]) || std::ranges::all_of(view_.keys, is_exact);
}

ScalarRef ViewColumns::use(std::size_t output, ScalarRef value) {
  const ColumnId column = columns_[output];
  if (std::ranges::count(uses_, column, &Item::column) == 0) uses_.push_back({column, value});
  return build_.column(column);
}

ScalarRef ViewColumns::express(ScalarRef scalar, bool for_group) {
  if (!scalar->columns.intersects(view_.covered) && !(for_group && has_aggregate(scalar))) return scalar;
  check_interrupts();
  const std::size_t output = index_of(canonical_outputs_, premises_.canonical(scalar));
  if (output < columns_.size() && (for_group || is_row_value(output))) {
    if (view_.outputs[output] != scalar) compensations_.add(Compensations::equivalent_column);
    return use(output, scalar);
  }
  if (scalar->args.empty() || scalar->is(ScalarKind::aggregate) || scalar->is(ScalarKind::subquery)) return nullptr;
  Vec<ScalarRef> args = to_vec(scalar->args);
  for (ScalarRef& arg : args) {
    arg = express(arg, for_group);
    if (arg == nullptr) return from_bucket(scalar);
  }
  if (scalar->is(ScalarKind::call)) compensations_.add(Compensations::expression);
  return build_.with_args(scalar, args);
}

ScalarRef ViewColumns::from_bucket(ScalarRef call) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const ScalarRef restated =
        build_.catalog().calendar().from_bucket(build_, call, view_.outputs[i], build_.column(columns_[i]));
    if (restated == nullptr || !is_row_value(i)) continue;
    compensations_.add(Compensations::coarser_time);
    use(i, view_.outputs[i]);
    return restated;
  }
  return nullptr;
}

// Returns null for an expression that can tell equal values apart, since one group of the view may stand for both 1.0
// and 1.00.
ScalarRef ViewColumns::if_exact(ScalarRef expressed) const {
  const bool is_exact =
      expressed != nullptr && (!is_grouped_ || respects_equality(build_, expressed, ColumnSet(columns_)));
  return is_exact ? expressed : nullptr;
}

ScalarRef ViewColumns::row_value(ScalarRef scalar) { return if_exact(express(scalar, false)); }

ScalarRef ViewColumns::key_value(ScalarRef scalar) {
  const ScalarRef expressed = express(scalar, false);
  return expressed != nullptr && expressed->is(ScalarKind::column) ? expressed : if_exact(expressed);
}

ScalarRef ViewColumns::predicate(ScalarRef scalar) {
  if (const ScalarRef expressed = row_value(scalar)) return expressed;
  // A comparison needs only an equal column, not an identical one, so a bigint may stand in for an integer.
  const auto restriction = restriction_on(scalar, view_.covered);
  if (!restriction || scalar->has(Features::is_mutable)) return nullptr;
  for (const ColumnId twin : premises_.equivalents(restriction->column)) {
    const std::size_t output = index_of(view_.outputs, build_.column(twin));
    if (output == columns_.size()) continue;
    compensations_.add(Compensations::equivalent_column);
    return build_.compare(restriction->comparison, use(output, view_.outputs[output])->column, restriction->value);
  }
  return nullptr;
}

// Equivalent columns cannot serve as markers, because the join's equality holds only for the rows that found a match.
ScalarRef ViewColumns::marker(const ColumnSet& never_null) const {
  for (const ColumnId column : never_null) {
    const ScalarRef value = build_.column(column);
    if (const std::size_t test = index_of(view_.outputs, build_.is_not_null(value)); test < columns_.size())
      return build_.column(columns_[test]);
    if (const std::size_t plain = index_of(view_.outputs, value); plain < columns_.size())
      return build_.is_not_null(build_.column(columns_[plain]));
  }
  return nullptr;
}

ScalarRef ViewColumns::stored_measure(FunctionRef<ScalarRef(const Measure&, ScalarRef)> accept) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const ScalarRef call = canonical_outputs_[i];
    if (!call->is(ScalarKind::aggregate)) continue;
    if (const ScalarRef value = accept(as_measure(build_, call), call)) return use(i, value);
  }
  return nullptr;
}

}  // namespace optimizer::views
