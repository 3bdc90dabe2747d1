// Union rewriting: a view that holds only part of the range that a query reads is completed by a UNION ALL with the
// remainder, which is computed from the tables.
#pragma once

#include "views/aligned_view.h"

namespace optimizer::views {

// The predicate that selects the rows that the view lacks. `unproven` are the view's predicates that the query's
// `premises` do not imply. Returns null unless they bound one column to a range that overlaps the query's.
ScalarRef remainder_test(Builder& build, Span<ScalarRef> unproven, const Premises& premises);

// The join that computes the missing rows.
struct Remainder {
  Vec<BlockMember> members;
  Vec<ScalarRef> where;
  Vec<ScalarRef> parts;  // Disjoint conditions. Each gets an arm of the union, in which it can prune and use an index.
  bool is_grouped;
};

// The UNION ALL of `stored`, the view's rows, and of the remainder in the same form. `uses` are the view's columns that
// are read, each with its value over the remainder's members. Returns null if the remainder cannot compute them, or
// cannot be grouped like the view.
Rel with_remainder(Builder& build, Rel stored, Span<Item> uses, const Remainder& remainder);

}  // namespace optimizer::views
