// What a predicate says about the columns in it.
#pragma once

#include "ir/scalar.h"

namespace optimizer {

class Builder;

// Whether the expression is null whenever all of `nulls` are.
bool is_null_when(ScalarRef scalar, const ColumnSet& nulls);

// Whether the predicate fails to be true whenever all of `nulls` are null.
bool rejects_nulls(ScalarRef predicate, const ColumnSet& nulls);

// Whether the expression cannot be null, given columns that are not.
bool is_never_null(ScalarRef scalar, const ColumnSet& not_null);

// Operand 0 or 1 of a comparison, if it is a column compared as it is, under its own family and collation. Only then
// does the comparison say anything about keys, groups and orders: a column that is unique byte for byte has many
// matches under `COLLATE any_case`, and two values of a `timestamp` may equal one `timestamptz`. The column's type is
// safe to sort.
std::optional<ColumnId> compared_column(ScalarRef comparison, std::size_t operand);

struct ColumnEquality {
  ColumnId left;
  ColumnId right;
};
std::optional<ColumnEquality> column_equality(ScalarRef predicate);
// The same for the clauses of a merge join, which sorts even anonymous records, as the stock planner's does.
std::optional<ColumnEquality> mergeable_equality(ScalarRef predicate);

// `column OP value`, where the column is one of `columns` and the value reads none of them.
struct Restriction {
  ColumnId column;
  Comparison comparison;
  ScalarRef value;
};
std::optional<Restriction> restriction_on(ScalarRef predicate, const ColumnSet& columns);

// The ones among `columns` that the predicate equates with a value that reads none of them.
ColumnSet equated_columns(ScalarRef predicate, const ColumnSet& columns);

// A hashable equality between an expression of each join input.
struct HashKey {
  ScalarRef predicate;
  ScalarRef left;
  ScalarRef right;
};
std::optional<HashKey> hash_key(ScalarRef predicate, const ColumnSet& left, const ColumnSet& right);

// A hashable test that two values are equal or both null, for a join. It is a plain equality if one of them is never
// null. Null if their type has no such test.
ScalarRef same_value(Builder& build, ScalarRef a, ScalarRef b, const ColumnSet& not_null);

}  // namespace optimizer
