// Computes a block's expressions from a view's columns. Each function returns null for one that cannot be had.
#pragma once

#include "views/alignment.h"
#include "views/measure.h"

namespace optimizer::views {

class ViewColumns {
 public:
  // `columns` are the stored ones, in the order of the view's outputs.
  ViewColumns(Builder& build, Algebra& algebra, const AlignedView& view, bool is_grouped, Span<ColumnId> columns,
              Compensations& compensations);

  const Premises& premises() const { return premises_; }

  // A value of each of the tables' rows. From a grouped view, it is the same for all rows of a group.
  ScalarRef row_value(ScalarRef scalar);

  // The same, where any equal value will do, as for a grouping key.
  ScalarRef key_value(ScalarRef scalar);

  ScalarRef predicate(ScalarRef scalar);

  // An expression above a grouping that is the view's own.
  ScalarRef group_value(ScalarRef scalar) { return express(scalar, true); }

  // A test that a left join found a row, by one of that table's `never_null` columns.
  ScalarRef marker(const ColumnSet& never_null) const;

  // The column of a stored aggregate that `accept` takes. It returns an equal call over the block's own columns.
  ScalarRef stored_measure(FunctionRef<ScalarRef(const Measure&, ScalarRef call)> accept);

  // The columns handed out since the last call, each with its value in terms of the block.
  Vec<Item> take_uses() { return std::exchange(uses_, {}); }

 private:
  ScalarRef express(ScalarRef scalar, bool for_group);
  ScalarRef use(std::size_t output, ScalarRef value);
  ScalarRef if_exact(ScalarRef expressed) const;
  bool is_row_value(std::size_t output) const;

  Builder& build_;
  Algebra& algebra_;
  const AlignedView& view_;
  bool is_grouped_;
  Span<ColumnId> columns_;
  Compensations& compensations_;
  Premises premises_;
  Vec<ScalarRef> canonical_outputs_;
  Vec<Item> uses_;
};

}  // namespace optimizer::views
