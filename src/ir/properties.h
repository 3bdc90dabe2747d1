// What is provably true of a relation's rows. Rules ask this, not the shape of the tree below them.
//
// The properties hold within one execution: a column equated with an outer column is constant. They may name columns
// that the relation no longer returns.
#pragma once

#include <limits>

#include "ir/node.h"

namespace optimizer {

// A set of columns on which no two rows agree.
struct Key {
  ColumnSet columns;
  bool nulls_repeat = false;  // Rows with a null in the key may still repeat, as under a UNIQUE constraint.
};

// A functional dependency: rows that agree on `from` agree on `to`. Their values of `to` are identical and not merely
// equal, because they come from the same row of a table or of a grouping.
struct Dependency {
  ColumnSet from;
  ColumnSet to;
};

struct Properties {
  ColumnSet not_null;
  ColumnSet constant;         // Columns that are equal in all rows.
  Vec<ColumnSet> equivalent;  // Disjoint equivalence classes. In each row, a class is all equal or all null.
  Vec<Key> keys;
  Vec<Dependency> dependencies;
  double min_rows = 0;
  double max_rows = std::numeric_limits<double>::infinity();

  // All the columns that `columns` determine, through constants, equivalences and functional dependencies.
  ColumnSet closure(ColumnSet columns) const;
  // The column's equivalence class, which includes the column itself.
  ColumnSet equivalents(ColumnId column) const;

  // Whether no two rows fall into one group when grouped by these columns.
  bool is_key(const ColumnSet& columns) const;

  // Whether at most one row can match when each of `equated` is compared with a value by `=`. A nullable UNIQUE is
  // enough, because `=` never matches NULL.
  bool has_one_match(const ColumnSet& equated) const;

  bool is_one_row() const { return min_rows == 1 && max_rows == 1; }
};

// Whether any one row of a join's other input matches at most one row of `input`.
bool matches_at_most_once(Rel input, ScalarRef on);

// Adds an equivalence class to a list of disjoint classes, merging it with those that it overlaps.
void add_equivalence(Vec<ColumnSet>& classes, ColumnSet columns);

}  // namespace optimizer
