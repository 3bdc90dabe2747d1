// What follows from some predicates that all rows pass. A "no" only means that there is no proof.
#pragma once

#include "views/bound.h"

namespace optimizer::views {

class Premises {
 public:
  Premises(Builder& build, Algebra& algebra, Vec<ScalarRef> predicates, const ColumnSet& not_null);

  bool imply(ScalarRef predicate) const;
  bool imply_not_null(ScalarRef value) const;

  // Whether the value is the same in all rows, by its own equality.
  bool pin(ScalarRef value) const;

  ColumnSet equivalents(ColumnId column) const;

  // One form for all expressions that differ only in columns which hold identical values. Equal is not enough:
  // `a = b` does not make `scale(a)` and `scale(b)` the same.
  ScalarRef canonical(ScalarRef scalar) const;

  Span<Bound> bounds() const { return bounds_; }

 private:
  bool confine(const Bound& wanted) const;

  Builder& build_;
  Algebra& algebra_;
  Vec<ScalarRef> predicates_;
  Vec<ScalarRef> canonical_predicates_;
  ColumnSet not_null_;
  Vec<ColumnSet> classes_;
  Vec<Item> representatives_;
  Vec<Bound> bounds_;
};

}  // namespace optimizer::views
