// A select-project-join-group block (SPJG): a subtree of the plan, flattened into the clauses of one SELECT.
//
//   SELECT outputs FROM members WHERE where GROUP BY keys HAVING having
//
// Two subtrees that differ only in the order of their joins, filters and projections give equivalent blocks, so this is
// the form in which they are compared. Projections are inlined: every expression reads the members' own columns, and
// an expression above the grouping contains the aggregate calls themselves.
#pragma once

#include "join_graph/flatten.h"

namespace optimizer {

// One item of a block's FROM clause: a base table, or a subtree that the block does not look into.
struct BlockMember {
  Rel rel;
  JoinKind kind;
  ScalarRef on;
  // Set for a base table that is joined inner or left, and none of whose rows a policy, a sample or ONLY hides.
  // Reach::all_operators accepts plain policies, which its caller must then apply. The scan's filter has then moved to
  // the block's `where` or to `on`.
  const Scan* scan = nullptr;

  ColumnSet columns() const { return scan != nullptr ? columns_of(scan->attributes) : rel->columns; }

  // The relation to join: an unfiltered scan for a base table, and otherwise `rel`.
  Rel input(Builder& build) const;
};

struct Block {
  Vec<BlockMember> members;
  Vec<ScalarRef> where;  // Conjuncts.

  Rel grouping = nullptr;  // The Aggregate node, or null if the block is not grouped.
  Aggregate aggregate;     // That node's operator, with calls that read the members' columns.
  Vec<Item> keys;          // Its grouping and carried columns, each with its value over the members.
  Vec<ScalarRef> having;
  bool continues_above_grouping = false;  // The Aggregate is not the root: a filter or a projection follows.

  Vec<Item> outputs;

  bool is_grouped() const { return grouping != nullptr; }

  // The keys that are not columns of a member, and so need a projection between the join and the Aggregate.
  Vec<Item> computed_keys() const;

  // The NOT NULL columns of the base tables that are joined inner.
  ColumnSet not_null() const;
};

// How far a block extends below its root. Every reach includes an Aggregate at the root and the projection directly
// below that Aggregate. None looks into a volatile tree, which becomes the block's only member.
enum class Reach : std::uint8_t {
  // One join, as flatten_joins() sees it. Its inputs keep their filters. For rules that move a grouping into the join.
  top_join,
  // Nested filters and inner joins, down to the tables. For rules that compare two subplans and join the tables anew.
  inner_joins,
  // Every operator for which is_block_operator() holds, so also projections and left, semi and anti joins. For views.
  all_operators,
};

// Flattens the tree below `root` into a block that returns `outputs`.
Block gather_block(Builder& build, Rel root, Reach reach, Span<ColumnId> outputs = {});

// Whether Reach::all_operators makes this node part of a block.
bool is_block_operator(Rel rel);

// Whether the block that holds `rel` also extends into its input number `index`. The nullable side of a left join, for
// one, stays a single member, and any block inside that input is a separate block.
bool block_extends_into(Rel rel, std::size_t index);

// The members and predicates as a flat join, and as a left-deep tree in the members' order.
FlatJoin as_flat_join(Builder& build, Span<BlockMember> members, Span<ScalarRef> where);
Rel join_members(Builder& build, Span<BlockMember> members, Span<ScalarRef> where);

}  // namespace optimizer
