// Several aggregates over the same tables, computed as one:
//
//   Aggregate[f by k](Filter[p](T)), Aggregate[g by k](Filter[q](T))
//     =>  Aggregate[f FILTER (WHERE p), g FILTER (WHERE q) by k](Filter[p OR q](T))
//
// T may be a join. Only filters on single tables may differ. A member might never have run, so all of it must be
// infallible. A group is a member's only if one of its rows passes that member's filter, and its keys may come from
// another member's row, so equal keys must be identical.
#pragma once

#include "ir/builder.h"

namespace optimizer {

struct OnePass {
  struct Member {
    Rel original;
    Vec<Item> columns;        // The original's, from the merged aggregate's.
    ScalarRef rows_in_group;  // A column of the merged aggregate that is zero in the others' groups, or null.
  };
  Rel merged;
  Vec<Member> members;
};

// Each has two members or more.
Vec<OnePass> group_for_one_pass(Builder& build, Span<Rel> aggregates);

}  // namespace optimizer
