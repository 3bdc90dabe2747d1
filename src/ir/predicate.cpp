#include "ir/predicate.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/builder.h"

namespace optimizer {

bool is_null_when(ScalarRef scalar, const ColumnSet& nulls) {
  if (scalar->is(ScalarKind::null_value)) return true;
  if (!scalar->columns.intersects(nulls)) return false;
  check_interrupts();
  const auto is_null = [&](ScalarRef arg) { return is_null_when(arg, nulls); };
  switch (scalar->kind) {
    case ScalarKind::column: return true;
    case ScalarKind::and_of:
    case ScalarKind::or_of:
    case ScalarKind::not_of: return std::ranges::all_of(scalar->args, is_null);
    case ScalarKind::relabel:
    case ScalarKind::comparison:
    case ScalarKind::call: return scalar->function->strict && std::ranges::any_of(scalar->args, is_null);
    default: return false;
  }
}

bool rejects_nulls(ScalarRef predicate, const ColumnSet& nulls) {
  if (!predicate->columns.intersects(nulls)) return false;
  check_interrupts();
  const auto rejects = [&](ScalarRef arg) { return rejects_nulls(arg, nulls); };
  if (predicate->is(ScalarKind::and_of)) return std::ranges::any_of(predicate->args, rejects);
  if (predicate->is(ScalarKind::or_of)) return std::ranges::all_of(predicate->args, rejects);
  // `NULL = ANY ('{}')` is false rather than null, so it is not strict, but it is never true either.
  const bool in_list = predicate->is(ScalarKind::call) && predicate->function->in_list;
  const bool needs_value = predicate->is(ScalarKind::call) && predicate->function->fails_on_null;
  return is_null_when(in_list || needs_value || predicate->is(ScalarKind::is_not_null) ? predicate->args[0] : predicate,
                      nulls);
}

bool is_never_null(ScalarRef scalar, const ColumnSet& not_null) {
  check_interrupts();
  const auto args_never_null = [&] {
    return std::ranges::all_of(scalar->args, [&](ScalarRef arg) { return is_never_null(arg, not_null); });
  };
  switch (scalar->kind) {
    case ScalarKind::column: return not_null.contains(scalar->column);
    case ScalarKind::true_value:
    case ScalarKind::false_value:
    case ScalarKind::constant:
    case ScalarKind::is_null:
    case ScalarKind::is_not_null: return true;
    case ScalarKind::and_of:
    case ScalarKind::or_of:
    case ScalarKind::not_of: return args_never_null();
    case ScalarKind::relabel:
    case ScalarKind::comparison:
    case ScalarKind::call: return scalar->function->never_null && args_never_null();
    case ScalarKind::aggregate: return scalar->function->aggregate.on_no_rows == AggregateProperties::OnNoRows::zero;
    case ScalarKind::window: return scalar->function->rank != Rank::none;
    case ScalarKind::subquery: return scalar->subquery_kind == SubqueryKind::exists;
    case ScalarKind::null_value: return false;
  }
  return false;
}

namespace {

// The operand without its relabelings, if it is a column that is compared under its own family and collation. Null
// otherwise.
ScalarRef ordered_operand(ScalarRef comparison, std::size_t operand) {
  const Function* function = comparison->function;
  if (function == nullptr || function->family == 0 || function->converts[operand]) return nullptr;
  ScalarRef value = comparison->args[operand];
  while (value->is(ScalarKind::relabel)) value = value->args[0];
  const bool is_own_order = value->type->family == function->family && value->type->collation == function->collation;
  return value->is(ScalarKind::column) && is_own_order ? value : nullptr;
}

}  // namespace

std::optional<ColumnId> compared_column(ScalarRef comparison, std::size_t operand) {
  const ScalarRef value = ordered_operand(comparison, operand);
  return value != nullptr && value->type->is_safe_to_sort() ? std::optional(value->column) : std::nullopt;
}

bool has_merge_order(ScalarRef predicate) {
  if (!predicate->is(ScalarKind::comparison)) return false;
  const Function& test = *predicate->function;
  const bool is_own = test.comparison == Comparison::equal && !test.converts[0] && !test.converts[1];
  return std::ranges::all_of(predicate->args, [&](ScalarRef operand) {
    return operand->type->collation == test.collation &&
           (test.merge_operator != 0 || (is_own && operand->type->family == test.family));
  });
}

std::optional<ColumnEquality> mergeable_equality(ScalarRef predicate) {
  if (!predicate->is(ScalarKind::comparison)) return {};
  if (predicate->function->merge_operator != 0) {
    const ScalarRef a = predicate->args[0];
    const ScalarRef b = predicate->args[1];
    if (!a->is(ScalarKind::column) || !b->is(ScalarKind::column) || a == b || !has_merge_order(predicate)) return {};
    return ColumnEquality{a->column, b->column};
  }
  if (predicate->function->comparison != Comparison::equal) return {};
  const ScalarRef left = ordered_operand(predicate, 0);
  const ScalarRef right = ordered_operand(predicate, 1);
  if (left == nullptr || right == nullptr || left == right) return {};
  return ColumnEquality{left->column, right->column};
}

std::optional<ColumnEquality> column_equality(ScalarRef predicate) {
  const auto equality = mergeable_equality(predicate);
  return equality && compared_column(predicate, 0) && compared_column(predicate, 1) ? equality : std::nullopt;
}

std::optional<Restriction> restriction_on(ScalarRef predicate, const ColumnSet& columns) {
  if (!predicate->is(ScalarKind::comparison) || predicate->has(Features::is_volatile)) return {};
  const Comparison comparison = predicate->function->comparison;
  for (const std::size_t operand : {0, 1}) {
    const auto column = compared_column(predicate, operand);
    const ScalarRef value = predicate->args[1 - operand];
    if (column && columns.contains(*column) && !value->columns.intersects(columns)) {
      return Restriction{*column, operand == 0 ? comparison : commuted(comparison), value};
    }
  }
  return {};
}

ColumnSet equated_columns(ScalarRef predicate, const ColumnSet& columns) {
  ColumnSet equated;
  for (const ScalarRef conjunct : conjuncts(predicate)) {
    const auto restriction = restriction_on(conjunct, columns);
    if (restriction && restriction->comparison == Comparison::equal) equated.add(restriction->column);
  }
  return equated;
}

std::optional<HashKey> hash_key(ScalarRef predicate, const ColumnSet& left, const ColumnSet& right) {
  if (!predicate->is(ScalarKind::comparison) || !predicate->function->hashable) return {};
  if (predicate->has(Features::is_volatile)) return {};
  for (const std::size_t operand : {0, 1}) {
    const ScalarRef a = predicate->args[operand];
    const ScalarRef b = predicate->args[1 - operand];
    if (a->columns.intersects(left) && !a->columns.intersects(right) && b->columns.intersects(right) &&
        !b->columns.intersects(left)) {
      return HashKey{predicate, a, b};
    }
  }
  return {};
}

ScalarRef same_value(Builder& build, ScalarRef a, ScalarRef b, const ColumnSet& not_null) {
  if (a->type->collation != b->type->collation) return nullptr;
  if (is_never_null(a, not_null) || is_never_null(b, not_null))
    return build.catalog().compare(build, Comparison::equal, a, b);
  return build.builtin(Builtin::same_value, {a, b});
}

}  // namespace optimizer
