// Removes a table from a join when another of its tables says all there is to know about the matching row.
#pragma once

#include "base/function_ref.h"
#include "ir/builder.h"
#include "ir/predicate.h"

namespace optimizer {

// Whether the join equates two columns, directly or through others.
using AreEquated = FunctionRef<bool(ColumnId, ColumnId)>;

struct Removal {
  Scan kept;
  Vec<Item> columns;         // The removed table's that are read, from the kept one's.
  Vec<ColumnEquality> keys;  // Kept on the left. Where none of those is null, exactly one row has equal ones.
};

// The two lists of attributes as pairs of columns, if the join equates each pair.
std::optional<Vec<ColumnEquality>> equated_attributes(const Scan& kept, Span<int> own, const Scan& removed,
                                                      Span<int> other, AreEquated are_equated);

using FindRemoval = FunctionRef<std::optional<Removal>(const Scan& kept, const Scan& removed, AreEquated)>;

// Tries each pair of tables of each join in the tree. The removed table's filter, and the rest of its join's condition,
// become a filter for an inner, semi or anti join, and for a left join decide whether its columns are null.
Rel remove_joins(Builder& build, Rel rel, FunctionRef<bool(const Table& kept, const Table& removed)> are_related,
                 FindRemoval find);

}  // namespace optimizer
