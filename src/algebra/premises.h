// Implication: what follows from a set of predicates that every row is known to pass.
//
// It reasons with equivalence classes of columns, ranges and null rejection, and leaves the rest to the server's
// prover. So `a = b AND b > 5` implies `a > 3` and `a IS NOT NULL`. A false answer means only that no proof was found.
#pragma once

#include "algebra/bound.h"

namespace optimizer {

class Premises {
 public:
  // `predicates` are conjuncts, none of them volatile. `not_null` are further columns known not to be null.
  Premises(Builder& build, Vec<ScalarRef> predicates, const ColumnSet& not_null = {});

  // Whether the predicate is true for every row.
  bool imply(ScalarRef predicate) const;
  bool imply_not_null(ScalarRef value) const;

  // Whether the value is equal in all rows, under its type's own equality and collation.
  bool imply_constant(ScalarRef value) const;

  // The column's equivalence class, which includes the column.
  ColumnSet equivalents(ColumnId column) const;

  // The expression with each column replaced by one representative of the columns that hold identical values. Equal
  // values are not enough: for `numeric`, `a = b` does not make `scale(a)` and `scale(b)` the same.
  ScalarRef canonical(ScalarRef scalar) const;

  // The predicates that compare a value with constants.
  Span<Bound> bounds() const { return bounds_; }

 private:
  bool imply_equal(ColumnId a, ColumnId b) const;
  bool imply_bound(const Bound& wanted) const;

  Builder& build_;
  Vec<ScalarRef> predicates_;
  Vec<ScalarRef> canonical_predicates_;
  ColumnSet not_null_;
  Vec<ColumnSet> classes_;
  Vec<Item> representatives_;
  Vec<Bound> bounds_;
};

}  // namespace optimizer
