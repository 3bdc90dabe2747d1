// Restates a query's expressions over a view's stored columns. Each function returns null for an expression that the
// view cannot supply.
#pragma once

#include "algebra/aggregate_call.h"
#include "views/aligned_view.h"

namespace optimizer::views {

class ViewColumns {
 public:
  // `columns` are the columns of the view's scan, in the order of the view's outputs.
  ViewColumns(Builder& build, const AlignedView& view, bool is_grouped, Span<ColumnId> columns,
              Compensations& compensations);

  // What holds for the view's rows.
  const Premises& premises() const { return premises_; }

  // An expression over single rows of the tables. A grouped view supplies it only if it is identical for all rows of a
  // group.
  ScalarRef row_value(ScalarRef scalar);

  // Like row_value(), where any equal value will do, as 1.0 does for 1.00 in a grouping key.
  ScalarRef key_value(ScalarRef scalar);

  // Like row_value(), for a predicate. A comparison may also use an equivalent column of another type.
  ScalarRef predicate(ScalarRef scalar);

  // An expression above the query's grouping, when the view has the same groups. It may contain aggregate calls.
  ScalarRef group_value(ScalarRef scalar) { return express(scalar, true); }

  // A test that the view's left join found a match, by one of the nullable table's `never_null` columns.
  ScalarRef marker(const ColumnSet& never_null) const;

  // The column of the first stored aggregate that `accept` takes. To take one, `accept` returns an equivalent call over
  // the query's own columns, and otherwise null.
  ScalarRef stored_measure(FunctionRef<ScalarRef(const Measure&, ScalarRef call)> accept);

  // The view's columns that have been used since the last call, each with its value over the query's columns.
  Vec<Item> take_uses() { return std::exchange(uses_, {}); }

 private:
  ScalarRef express(ScalarRef scalar, bool for_group);
  ScalarRef use(std::size_t output, ScalarRef value);
  ScalarRef from_bucket(ScalarRef call);
  ScalarRef if_exact(ScalarRef expressed) const;
  bool is_row_value(std::size_t output) const;

  Builder& build_;
  const AlignedView& view_;
  bool is_grouped_;
  Span<ColumnId> columns_;
  Compensations& compensations_;
  Premises premises_;
  Vec<ScalarRef> canonical_outputs_;
  Vec<Item> uses_;
};

}  // namespace optimizer::views
