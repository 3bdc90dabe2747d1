// Walks and rebuilds scalars and trees.
#pragma once

#include "base/function_ref.h"
#include "ir/builder.h"

namespace optimizer {

// Replaces each item's column by its value, within subqueries too.
ScalarRef substitute(Builder& build, ScalarRef scalar, Span<Item> items);
OperatorData substitute(Builder& build, OperatorData data, Span<Item> items);

// Replaces outer references throughout a tree.
Rel substitute(Builder& build, Rel rel, Span<Item> items);

// Replaces every occurrence of one expression, outside subqueries.
ScalarRef replace(Builder& build, ScalarRef scalar, ScalarRef from, ScalarRef to);

ScalarRef map_args(Builder& build, ScalarRef scalar, FunctionRef<ScalarRef(ScalarRef)> map);

// Maps the scalars of the root operator alone.
Rel map_scalars(Builder& build, Rel rel, FunctionRef<ScalarRef(ScalarRef)> map);
// Maps the Output of each subquery that the scalar or the operator holds directly.
ScalarRef map_subqueries(Builder& build, ScalarRef scalar, FunctionRef<Rel(Rel)> map);
Rel map_subqueries(Builder& build, Rel rel, FunctionRef<Rel(Rel)> map);

Rel map_inputs(Builder& build, Rel rel, FunctionRef<Rel(Rel)> map);

// Visits each subquery scalar that the scalar holds directly.
void visit_subqueries(ScalarRef scalar, FunctionRef<void(ScalarRef)> visit);

// The CTEs that the tree reads and does not define.
Vec<const Cte*> needed_ctes(Rel rel);

// A second copy of a tree, for use beside the first: every column that it defines is new.
struct Copy {
  Rel rel;
  Vec<Item> renamed;  // From each column of the original to the copy's.
  ColumnId of(ColumnId original) const;
};
Copy copy_tree(Builder& build, Rel rel);

// The same for a subquery that is to become part of a join. Its scalar may be mentioned elsewhere too.
ScalarRef copy_subquery(Builder& build, ScalarRef subquery);

// Equal for trees that differ only in the ids of the columns they define. Unequal trees may collide.
std::size_t shape_digest(Rel rel);

// What an OR implies about `columns` alone: `(a = 1 AND b = 2) OR a = 3` implies `a = 1 OR a = 3`. TRUE if nothing.
ScalarRef implied_filter(Builder& build, ScalarRef predicate, const ColumnSet& columns);

// The conjuncts that pass a test, and the rest.
struct Split {
  Vec<ScalarRef> chosen;
  Vec<ScalarRef> rest;
};
Split split_conjuncts(ScalarRef predicate, FunctionRef<bool(ScalarRef)> choose);

// Whether nulls may stand for these columns. EXPLAIN could not name the fields of a record whose origin is gone.
bool can_replace_by_nulls(const Builder& build, const ColumnSet& columns);

// The value where the condition is true, and otherwise null.
ScalarRef when(Builder& build, ScalarRef condition, ScalarRef value);
ScalarRef is_not_true(Builder& build, ScalarRef predicate);

// Adds to `attributes` new columns for the numbers that only `others` has. Returns each of `others` with its
// counterpart.
Vec<Item> merge_attributes(Builder& build, Vec<Attribute>& attributes, Span<Attribute> others);

}  // namespace optimizer
