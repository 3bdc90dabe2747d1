// Several aggregates over the same tables, computed as one:
//
//   Aggregate[f by k](Filter[p](T)), Aggregate[g by k](Filter[q](T))
//     =>  Aggregate[f FILTER (WHERE p), g FILTER (WHERE q) by k](Filter[p OR q](T))
//
// T may be a join. The aggregates, called members, may differ only in their calls and in filters on single tables. The
// original query might never have run a member, so each must be infallible. A member returns a group only if some row
// of the group passes that member's filter. The group's keys may come from another member's row, so equal keys must be
// identical.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// One merged aggregate, and how to read each original aggregate from its result.
struct OnePass {
  struct Member {
    Rel original;
    Vec<Item> columns;  // Each column of `original`, with the column of `merged` that holds its value.
    // The column of `merged` that counts the group's rows that pass this member's filter. Null if the member returns
    // every group, as it does without keys or without a filter of its own.
    ScalarRef rows_in_group;
  };
  Rel merged;
  Vec<Member> members;
};

// Partitions the aggregates into sets that can be merged, and merges each set of two or more.
Vec<OnePass> group_for_one_pass(Builder& build, Span<Rel> aggregates);

}  // namespace optimizer
