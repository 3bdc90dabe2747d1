// Converts between a tree of binary joins and the flat list of inputs of a MultiJoin.
//
// Flattening descends into the left input of any join but a full one, and into both inputs of an inner join. The right
// side of a left, semi or anti join stays one input, which may be joined as soon as all the inputs that its condition
// reads have been:
//
//   (A join B) left join C on p(A, C)  =  (A left join C on p(A, C)) join B
//
// The right side of a left join is flattened too if it is a left join that join_graph/conflicts.h lets associate. The
// join graph can nest the two again.
//
// A predicate above a left join that reads its right side goes into `where`, and is tested after that join.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Whether the node is a join, or a Filter over one, whose inputs may be reordered with those of the joins around it.
bool is_flattenable(Rel rel);

// Whether flattening `parent` descends into its input number `index`.
bool flattens_input(Rel parent, std::size_t index);

// The parts of a MultiJoin. `members[i]` says how `inputs[i]` is joined, and `where` holds the other conjuncts.
struct FlatJoin {
  Vec<Rel> inputs;
  Vec<JoinMember> members;
  Vec<ScalarRef> where;
};

// Flattens a tree of joins. `root` must be a Join other than a full one, an Apply, a MultiJoin, or a Filter over one of
// these.
FlatJoin flatten_joins(Builder& build, Rel root);

// Like `flatten_joins`, for any tree. A tree that cannot be flattened becomes the only input.
FlatJoin flatten_or_wrap(Builder& build, Rel rel);

// Builds a left-deep tree of binary joins in the order of the inputs, with `where` in one Filter on top.
Rel unflatten(Builder& build, Rel multi_join);
Rel unflatten(Builder& build, const FlatJoin& flat);

}  // namespace optimizer
