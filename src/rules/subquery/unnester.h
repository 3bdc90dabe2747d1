// Evaluates a correlated subquery for all outer rows at once (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015).
//
// The distinct outer values, the paper's domain, are pushed down through the subquery as further columns: an aggregate
// groups by them, a window partitions by them, and a LIMIT becomes a rank within them. As in the paper's 2025 sequel
// this is one pass from the top, and a nested Apply is left for a later firing of the rule, with a left side that now
// supplies the values.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

// The outer values for which the subquery is computed.
enum class Domain : std::uint8_t {
  all_keys,          // Any value. Each outer column must be equated with an inner one, which takes its place.
  wanted_keys,       // Those in the outer rows, which are read a second time and so must be repeatable.
  only_wanted_keys,  // The same, for a fallible reader, which must never see the rows of any other value.
};

// A subquery's rows for all the outer values at once.
struct Unnested {
  Rel rel;
  Vec<ColumnId> outer;     // The outer columns that the subquery read.
  Vec<ColumnId> keys;      // For each of `outer`, the column of `rel` that says which value a row is for.
  bool is_sorted = false;  // Whether `rel` is sorted by `keys`, and then by the subquery's ORDER BY.

  // The null-safe join condition between `keys` and the outer values in `columns` of `rows`. Null if a type has no such
  // equality.
  ScalarRef matches(Builder& build, Rel rows, Span<ColumnId> columns) const;

  // The aggregate over `rel`, with `keys` as further grouping keys, so that it is computed for each outer value.
  Rel grouped(Builder& build, Aggregate aggregate) const;
};

// Unnests `subquery`, which reads columns of `outer_rows`. Empty for what must stay correlated: volatile calls, table
// functions, recursion, security barriers, OFFSET 0, a window or a limit that counts on the order of a sorted subquery,
// and outer values that are equal and yet can be told apart.
std::optional<Unnested> unnest_subquery(Builder& build, Rel outer_rows, Rel subquery, Domain domain);

// Whether the tree reads a table or a CTE. A subquery that reads neither has nothing to join.
bool reads_stored_rows(Rel rel);

// Whether running the subquery for each outer row is expensive enough to look for another way.
bool is_worth_unnesting(RuleContext& context, Rel outer_rows, Rel subquery);

}  // namespace optimizer
