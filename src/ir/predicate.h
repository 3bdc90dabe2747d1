// What a predicate says about the columns in it.
#pragma once

#include "ir/scalar.h"

namespace optimizer {

class Builder;

// Whether the expression is null whenever all of `nulls` are.
bool is_null_when(ScalarRef scalar, const ColumnSet& nulls);

// Whether the predicate fails to be true whenever all of `nulls` are null.
bool rejects_nulls(ScalarRef predicate, const ColumnSet& nulls);

// Whether the expression cannot be null, given that the columns in `not_null` are not.
bool is_never_null(ScalarRef scalar, const ColumnSet& not_null);

// The column that is operand 0 or 1 of a comparison, provided that it is compared unconverted, under its own family and
// collation, and that its type is safe to sort. Only then does the comparison say anything about keys, groups and
// orders: a column that is unique byte for byte has many matches under `COLLATE any_case`, and two values of a
// `timestamp` may equal one `timestamptz`.
std::optional<ColumnId> compared_column(ScalarRef comparison, std::size_t operand);

struct ColumnEquality {
  ColumnId left;
  ColumnId right;
};
// Matches `a = b` for two different columns that both satisfy `compared_column`.
std::optional<ColumnEquality> column_equality(ScalarRef predicate);
// Like `column_equality`, for the clauses of a merge join. It also accepts types that may fail to compare, such as
// anonymous records, as the stock planner does, and an equality with a `merge_operator`.
std::optional<ColumnEquality> mergeable_equality(ScalarRef predicate);

// Whether a merge join could use the equality if its operands were columns.
bool has_merge_order(ScalarRef predicate);

// `column OP value`, where the column is one of `columns` and the value reads none of them.
struct Restriction {
  ColumnId column;
  Comparison comparison;
  ScalarRef value;
};
std::optional<Restriction> restriction_on(ScalarRef predicate, const ColumnSet& columns);

// The members of `columns` that the predicate equates with a value that reads none of `columns`.
ColumnSet equated_columns(ScalarRef predicate, const ColumnSet& columns);

// A hashable equality between an expression of each join input.
struct HashKey {
  ScalarRef predicate;
  ScalarRef left;
  ScalarRef right;
};
std::optional<HashKey> hash_key(ScalarRef predicate, const ColumnSet& left, const ColumnSet& right);

// Builds a hashable join condition for `a IS NOT DISTINCT FROM b`. It is a plain equality if either value is never
// null. Returns null if the type has no such test, or the collations differ.
ScalarRef same_value(Builder& build, ScalarRef a, ScalarRef b, const ColumnSet& not_null);

}  // namespace optimizer
