// Join elimination: removes a table from a join when another table of the join guarantees the matching row and supplies
// every column that is read from it. RemoveSelfJoin and RemoveForeignKeyJoin find such pairs of tables.
#pragma once

#include "base/function_ref.h"
#include "ir/builder.h"
#include "ir/predicate.h"

namespace optimizer {

// Whether the join equates two columns, directly or through others.
using AreEquated = FunctionRef<bool(ColumnId, ColumnId)>;

// How one table of a join can replace another.
struct Removal {
  Scan kept;
  Vec<Item> columns;  // Columns of the removed table, each with its value over the kept table's columns.
  // The join keys, with the kept table's column on the left. A kept row without a null key has exactly one match.
  Vec<ColumnEquality> keys;
};

// Pairs the columns for attributes `own` of `kept` with those for attributes `other` of `removed`. Empty unless the
// join equates every pair.
std::optional<Vec<ColumnEquality>> equated_attributes(const Scan& kept, Span<int> own, const Scan& removed,
                                                      Span<int> other, AreEquated are_equated);

// How a scan can replace another of the same table, if the join equates their columns of a unique key.
std::optional<Removal> find_same_row(Builder& build, const Scan& kept, const Scan& removed, AreEquated are_equated);

// Removes one table of an inner join whose row another input, a subquery, has already read. Null if there is none.
Rel remove_join_with_subquery(Builder& build, Rel join);

using FindRemoval = FunctionRef<std::optional<Removal>(const Scan& kept, const Scan& removed, AreEquated)>;

// Removes every table that `find` gives a Removal for, trying each related pair of tables of each join in the tree. The
// removed table's filter, and the rest of its join's condition, become a filter for an inner, semi or anti join, and
// for a left join decide whether its columns are null.
Rel remove_joins(Builder& build, Rel rel, FunctionRef<bool(const Table& kept, const Table& removed)> are_related,
                 FindRemoval find);

}  // namespace optimizer
