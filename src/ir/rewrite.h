// Walks and rebuilds scalars and trees.
#pragma once

#include "base/function_ref.h"
#include "ir/builder.h"

namespace optimizer {

// Replaces each item's column by its value, within subqueries too.
ScalarRef substitute(Builder& build, ScalarRef scalar, Span<Item> items);
OperatorData substitute(Builder& build, OperatorData data, Span<Item> items);

// Replaces each outer reference to an item's column by the item's value, throughout a tree.
Rel substitute(Builder& build, Rel rel, Span<Item> items);

// Replaces every occurrence of one expression, outside subqueries.
ScalarRef replace(Builder& build, ScalarRef scalar, ScalarRef from, ScalarRef to);

ScalarRef map_args(Builder& build, ScalarRef scalar, FunctionRef<ScalarRef(ScalarRef)> map);

// Applies `map` to the scalars of the root operator, but not to those of its inputs.
Rel map_scalars(Builder& build, Rel rel, FunctionRef<ScalarRef(ScalarRef)> map);
// Applies `map` to the tree of each subquery in the scalar or the root operator, but not to subqueries within those.
ScalarRef map_subqueries(Builder& build, ScalarRef scalar, FunctionRef<Rel(Rel)> map);
Rel map_subqueries(Builder& build, Rel rel, FunctionRef<Rel(Rel)> map);

Rel map_inputs(Builder& build, Rel rel, FunctionRef<Rel(Rel)> map);

// Visits each subquery scalar within `scalar`, but does not look into their trees.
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

// Copies a subquery scalar with new ids for the columns of its tree. A rule does this before it turns a subquery into a
// join, because the same interned scalar may be used elsewhere in the query.
ScalarRef copy_subquery(Builder& build, ScalarRef subquery);

// Builds a UNION ALL that returns `columns`.
class UnionBuilder {
 public:
  UnionBuilder(Builder& build, Vec<ColumnId> columns) : build_(build), op_{SetKind::union_all, std::move(columns)} {}

  // Adds a copy of the tree as an arm, so that the arms may be made of the same columns.
  void add_copy(Rel arm, Span<ColumnId> columns);
  Rel finish();

 private:
  Builder& build_;
  SetOp op_;
  Vec<Rel> arms_;
};

// A hash that is equal for trees that differ only in the ids of the columns they define. Other trees may collide.
std::size_t shape_digest(Rel rel);

// A filter on `columns` alone that the predicate implies, or TRUE if there is none. For column a,
// `(a = 1 AND b = 2) OR a = 3` implies `a = 1 OR a = 3`.
// Conjuncts with any of the features `left_out` are not used. A fallible one may be guarded by another that is dropped.
ScalarRef implied_filter(Builder& build, ScalarRef predicate, const ColumnSet& columns,
                         unsigned left_out = Features::fallible);

// The conjuncts that pass a test, and the rest.
struct Split {
  Vec<ScalarRef> chosen;
  Vec<ScalarRef> rest;
};
Split split_conjuncts(ScalarRef predicate, FunctionRef<bool(ScalarRef)> choose);

// Whether a rewrite may replace these columns by null constants. Not so for an anonymous record: EXPLAIN needs the
// expression that made it to name its fields.
bool can_replace_by_nulls(const Builder& build, const ColumnSet& columns);

// Builds `CASE WHEN condition THEN value END`.
ScalarRef when(Builder& build, ScalarRef condition, ScalarRef value);
ScalarRef is_not_true(Builder& build, ScalarRef predicate);

// The value of a scalar subquery that has been turned into a join: `column`, or the executor's "more than one row"
// error if the bigint column `count` is over one.
ScalarRef only_value(Builder& build, ColumnId column, ColumnId count);

// Merges the attributes of two scans of one table. Each column number that only `others` has is added to `attributes`
// under a new column. Returns each column of `others` with its counterpart in `attributes`.
Vec<Item> merge_attributes(Builder& build, Vec<Attribute>& attributes, Span<Attribute> others);

}  // namespace optimizer
