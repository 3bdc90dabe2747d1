// Between a tree of binary joins and a MultiJoin.
//
// Everything on the left spine, and on both sides of an inner join, becomes a member. The right side of a left, semi
// or anti join stays one input, which may be joined as soon as all that its condition reads is there:
//
//   (A join B) left join C on p(A, C)  =  (A left join C on p(A, C)) join B
//
// A left join within such a right side becomes a member too where join_graph/conflicts.h allows, and may be nested
// again.
//
// A predicate above a left join that reads its right side stays a predicate of the whole, to be tested afterwards.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Whether a join tree that has this node as a child may take in the node's own inputs.
bool is_flattenable(Rel rel);

// Whether `parent` takes in the inputs of its input number `index`.
bool flattens_input(Rel parent, std::size_t index);

struct FlatJoin {
  Vec<Rel> inputs;
  Vec<JoinMember> members;
  Vec<ScalarRef> where;
};

// `root` is a Join, an Apply or a MultiJoin, or a Filter over one. A full join is not.
FlatJoin flatten_joins(Builder& build, Rel root);

// The same for any tree: one that is no join is its own only member.
FlatJoin flatten_or_wrap(Builder& build, Rel rel);

// The members joined from left to right, under one Filter.
Rel unflatten(Builder& build, Rel multi_join);
Rel unflatten(Builder& build, const FlatJoin& flat);

}  // namespace optimizer
