// The sources of a tree are its leaves, by the names that hints give them.
#pragma once

#include "hints/hint.h"
#include "ir/builder.h"

namespace optimizer::hints {

struct Source {
  std::string_view alias;
  int mention = 1;  // See Table::mention.
  // Its lowest column. Rules copy a mention under new columns, so this puts the copies in the order of their making.
  std::uint32_t first_column = 0;

  static Source of(const Table& table) { return {table.alias, table.mention}; }
  static Source of(const Builder& build, Rel leaf);

  bool is_copy_of(const Source& other) const { return mention == other.mention && alias == other.alias; }
  // As a hint reads the name: `t` is any mention of t, or anything inside a subquery called t.
  bool answers_to(const TableName& name) const;
  // As an outline reads it: `t` is the first mention only.
  bool is_exactly(const TableName& name) const {
    return mention == std::max(1, name.mention) && name.alias.names(alias);
  }
};

enum class Subqueries : std::uint8_t { left_out, included };

// The tree's sources, from left to right.
Vec<Source> sources_of(const Builder& build, Rel rel, Subqueries subqueries = Subqueries::left_out);

}  // namespace optimizer::hints
