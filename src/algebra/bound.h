// Range predicates: those that compare a value with a constant, or with a list of constants.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The values that pass `OP constant`, or `= ANY (constant)`, within one operator family and collation.
// View signatures store this struct as bytes, so a change to its fields needs a new views::Signature::layout.
struct Range {
  ObjectId family = 0;
  ObjectId collation = 0;
  Comparison comparison = Comparison::other;
  bool in_list = false;
  ScalarRef constant = nullptr;

  // Whether the range is unbounded on one side, as for `<` or `>=`, rather than a set of single values.
  bool is_open() const { return comparison != Comparison::equal; }

  // All other values except null. Requires is_open().
  Range complement() const;
};

// The predicate "`subject` lies in `range`".
struct Bound {
  ScalarRef subject;
  std::optional<ColumnId> column;  // Set if the subject is a column that is compared under its own family.
  Range range;
};

// Empty if the predicate has another form, or is not immutable.
std::optional<Bound> as_bound(ScalarRef predicate);

// Whether every value in `inner` is provably in `outer`.
bool is_within(Builder& build, const Range& inner, const Range& outer);

}  // namespace optimizer
