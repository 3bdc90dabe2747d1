// Evaluates a correlated subquery for all outer rows at once (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015).
//
// The distinct outer values are pushed down through the subquery as further columns: an aggregate groups by them, a
// window partitions by them, and a LIMIT becomes a rank within them. As in the paper's 2025 sequel this is one pass
// from the top, and a nested Apply is left for its own turn, over a left side that now supplies the values.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

enum class Domain : std::uint8_t {
  all_keys,          // Every outer column is equated with an inner one, which takes its place.
  wanted_keys,       // The outer rows are read a second time, for their values, and so must be repeatable.
  only_wanted_keys,  // The same, and no other key's rows may come out, as what reads them may fail.
};

struct Unnested {
  Rel rel;
  Vec<ColumnId> outer;
  Vec<ColumnId> keys;      // For each of `outer`, the column of `rel` that says which value a row is for.
  bool is_sorted = false;  // By the keys, and then as the subquery's ORDER BY has it.

  // The join condition that gives each of the rows, whose values are in `columns`, its own. Null if there is none.
  ScalarRef matches(Builder& build, Rel rows, Span<ColumnId> columns) const;

  // The aggregate, computed apart for each value.
  Rel grouped(Builder& build, Aggregate aggregate) const;
};

// Nothing for what must stay correlated: volatile calls, table functions, recursion, security barriers, OFFSET 0, a
// window or a limit that counts on the order of a sorted subquery, and outer values that are equal and yet can be told
// apart.
std::optional<Unnested> unnest_subquery(Builder& build, Rel outer_rows, Rel subquery, Domain domain);

// Whether the tree reads a table or a CTE. A subquery that reads neither has nothing to join.
bool reads_stored_rows(Rel rel);

// Whether running the subquery for each of the rows is expensive enough to look for another way.
bool is_worth_unnesting(RuleContext& context, Rel outer_rows, Rel subquery);

}  // namespace optimizer
