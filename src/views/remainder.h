// A view that holds only part of the range that a block reads is completed from the tables.
#pragma once

#include "views/alignment.h"

namespace optimizer::views {

// The test for the rows that the view lacks, given those of its predicates that the block does not imply. Null unless
// they are a range of one column, which overlaps the block's.
ScalarRef remainder_test(Builder& build, Span<ScalarRef> unproven, const Premises& premises);

struct Remainder {
  Vec<Member> members;
  Vec<ScalarRef> where;
  bool is_grouped;
};

// The rows of `stored`, and those of the remainder in the same form. `uses` are the columns that are read, each with
// its value over the members. Returns null if the remainder cannot be grouped like the view.
Rel with_remainder(Builder& build, Rel stored, Span<Item> uses, const Remainder& remainder);

}  // namespace optimizer::views
