// Pairs the tables of two blocks, so that the expressions of one, the source, can be restated over the columns of the
// other, the target. Each mention of a table has its own column ids, so without this no two expressions compare equal.
//
// Only self-joins have several pairings. For a source `emp a, emp b` and a target `emp x, emp y`, the search tries
// (a, x), (b, y) and then (a, y), (b, x), until the caller accepts one.
#pragma once

#include "algebra/block.h"
#include "base/function_ref.h"

namespace optimizer {

// For each member of the source, its partner in the target. Null for a table that only the source joins.
using Pairing = Vec<const BlockMember*>;

struct Alignment {
  Pairing pairing;
  Vec<Item> renaming;  // From the source's columns to those of `members`.
  // The target's members in their order, widened by the attributes that only the source reads.
  Vec<BlockMember> members;

  // An expression of the source, over the columns of `members`.
  ScalarRef restate(Builder& build, ScalarRef scalar) const;
  Vec<ScalarRef> restate_all(Builder& build, Span<ScalarRef> scalars) const;
};

using AlignmentTest = FunctionRef<bool(const Alignment&)>;

// The first accepted alignment that pairs as many base tables as possible. Either block may have tables left over.
// Attributes that only the source reads keep their column ids, so the source must not be part of the plan.
std::optional<Alignment> align_common_tables(Builder& build, const Block& source, const Block& target,
                                             AlignmentTest accept);

// Whether the block is an inner join of nothing but base tables and non-recursive CTEs.
bool joins_only_tables(const Block& block);

// The first accepted alignment of two such blocks that leaves no member over. Paired tables must be interchangeable,
// that is, read with the same rights. Attributes that only the source reads get new column ids.
std::optional<Alignment> align_all_tables(Builder& build, const Block& source, const Block& target,
                                          AlignmentTest accept);

// Recognises a subquery that reads the outer query's own rows, as in
//
//   SELECT ... FROM emp e WHERE e.age > 40 AND e.pay > (SELECT avg(pay) FROM emp s WHERE s.age > 30 AND s.dept =
//   e.dept)
//
// Both blocks must be ungrouped joins of the same tables, the outer predicates must imply the subquery's, and each
// conjunct of `correlation` must compare a column with its own counterpart. The subquery is the alignment's source.
std::optional<Alignment> align_self_correlation(Builder& build, const Block& subquery, const Block& outer,
                                                ScalarRef correlation);

// Maps each column of `from` to the column of `to` that has the same attribute number, if there is one.
void add_renaming(Builder& build, Span<Attribute> from, Span<Attribute> to, Vec<Item>& renaming);

}  // namespace optimizer
