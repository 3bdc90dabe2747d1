// Finds that two subplans read the same tables, and restates one over the other's columns.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Inner joins and filters over tables and CTEs, taken apart.
struct Core {
  Vec<Rel> tables;  // Without filters, and returning all their attributes.
  Vec<ScalarRef> predicates;

  ColumnSet columns() const;
  Rel join(Builder& build, Span<ScalarRef> where) const;
};

std::optional<Core> core_of(Builder& build, Rel rel);

struct Alignment {
  Vec<Item> renamed;          // From the other core's columns.
  Vec<ScalarRef> predicates;  // Its predicates, renamed.

  // Whether the other core has all the rows of this one.
  bool is_implied_by(const Core& core) const;

  // Whether a comparison has a column of the other core on one side, and its counterpart on the other.
  bool compares_column_with_itself(Builder& build, ScalarRef comparison) const;
};

// Gives `core` the attributes that only `other` has. Each pair of tables must show the same rows: policies may differ.
std::optional<Alignment> align(Builder& build, Core& core, const Core& other);

}  // namespace optimizer
