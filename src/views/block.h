// A select-project-join-group block: the form in which a view and a part of a query are compared.
//
// Projections are inlined, so every expression reads the members' own columns. Above the grouping, an expression holds
// the aggregate calls themselves.
#pragma once

#include "ir/builder.h"

namespace optimizer::views {

struct Member {
  Rel rel;
  JoinKind kind;
  ScalarRef on;
  // Set for a table that is read whole, and joined inner or left. Its filter has moved to `where` or `on`.
  const Scan* scan = nullptr;

  ColumnSet columns() const { return scan != nullptr ? columns_of(scan->attributes) : rel->columns; }

  // The input to join, given that move.
  Rel input(Builder& build) const;
};

struct Block {
  Vec<Member> members;
  Vec<ScalarRef> where;

  Rel grouping = nullptr;  // The Aggregate, if there is one.
  Vec<Item> keys;          // With the columns that it carries.
  Vec<Item> calls;
  Vec<ScalarRef> having;
  bool is_finished = false;  // Something is computed or tested above the grouping.

  Vec<Item> outputs;

  bool is_grouped() const { return grouping != nullptr; }
  const Aggregate& aggregate() const { return grouping->as<Aggregate>(); }

  // The columns that the inner tables declare to be not null.
  ColumnSet not_null() const;
};

// Whether a block takes in this operator, and so the input at `index`.
bool is_block_operator(Rel rel);
bool takes_in(Rel rel, std::size_t index);

// The block that has `rel` at its top, and returns the `outputs`.
Block gather_block(Builder& build, Rel rel, Span<ColumnId> outputs);

// The members joined in their order, under the predicates.
Rel join_members(Builder& build, Span<Member> members, Span<ScalarRef> where);

// Renames the attributes of one mention of a table to those of another, where both have them.
void add_renaming(Builder& build, const Scan& from, const Scan& to, Vec<Item>& renaming);

bool has_aggregate(ScalarRef scalar);

}  // namespace optimizer::views
