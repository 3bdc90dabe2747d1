// A predicate that confines a value to a range or a list of constants.
#pragma once

#include "views/algebra.h"

namespace optimizer::views {

// `OP constant`, or `= ANY (constant)`, within one operator family and collation.
struct Range {
  ObjectId family = 0;
  ObjectId collation = 0;
  Comparison comparison = Comparison::other;
  bool in_list = false;
  ScalarRef constant = nullptr;

  bool is_open() const { return comparison != Comparison::equal; }

  // For an open range: the other values, but for null.
  Range complement() const;
};

struct Bound {
  ScalarRef subject;
  std::optional<ColumnId> column;  // If the subject is one, compared under its own family.
  Range range;
};

std::optional<Bound> as_bound(ScalarRef predicate);

// Whether every value in `inner` is provably in `outer`.
bool is_within(Algebra& algebra, const Range& inner, const Range& outer);

}  // namespace optimizer::views
