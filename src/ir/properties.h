// What is provably true of a relation's rows. Rules ask this, not the shape of the tree below them.
//
// The properties hold within one execution: a column equated with an outer column is constant. They may name columns
// that the relation no longer returns.
#pragma once

#include <limits>

#include "ir/node.h"

namespace optimizer {

struct Key {
  ColumnSet columns;
  bool nulls_repeat = false;  // As under a UNIQUE constraint.
};

// Rows that agree on `from` agree on `to`, which then comes from one and the same row of a table or of a grouping.
struct Dependency {
  ColumnSet from;
  ColumnSet to;
};

struct Properties {
  ColumnSet not_null;
  ColumnSet constant;
  Vec<ColumnSet> equivalent;  // Disjoint classes. Within a row, a class's columns are all equal or all null.
  Vec<Key> keys;
  Vec<Dependency> dependencies;
  double min_rows = 0;
  double max_rows = std::numeric_limits<double>::infinity();

  // The columns whose values follow from these.
  ColumnSet closure(ColumnSet columns) const;
  ColumnSet equivalents(ColumnId column) const;

  // Whether no two rows fall into one group when grouped by these columns.
  bool is_key(const ColumnSet& columns) const;

  // Whether at most one row can pass an equality test on each of these. A nullable UNIQUE will do for that.
  bool has_one_match(const ColumnSet& equated) const;

  bool is_one_row() const { return min_rows == 1 && max_rows == 1; }
};

// Whether any one row of a join's other input matches at most one row of `input`.
bool matches_at_most_once(Rel input, ScalarRef on);

// Adds a class to a list of disjoint ones, merging those it touches.
void add_equivalence(Vec<ColumnSet>& classes, ColumnSet columns);

}  // namespace optimizer
