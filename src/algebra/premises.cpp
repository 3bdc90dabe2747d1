#include "algebra/premises.h"

#include <algorithm>

#include "algebra/prover.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"

namespace optimizer {

Premises::Premises(Builder& build, Vec<ScalarRef> predicates, const ColumnSet& not_null)
    : build_(build), predicates_(std::move(predicates)), not_null_(not_null) {
  for (const ScalarRef predicate : predicates_) {
    if (const auto bound = as_bound(predicate)) bounds_.push_back(*bound);
    const auto equality = column_equality(predicate);
    if (equality && !predicate->has(Features::is_mutable)) add_equivalence(classes_, {equality->left, equality->right});
  }
  for (const ColumnSet& members : classes_) {
    for (const ColumnId column : members) {
      const Type& type = build.type(column);
      if (!type.equal_is_identical) continue;
      for (const ColumnId first : members) {
        if (build.type(first).id != type.id) continue;
        if (first != column) representatives_.push_back({column, build.column(first)});
        break;
      }
    }
  }
  for (const ScalarRef predicate : predicates_) canonical_predicates_.push_back(canonical(predicate));
}

ColumnSet Premises::equivalents(ColumnId column) const {
  const auto found = std::ranges::find_if(classes_, [&](const ColumnSet& c) { return c.contains(column); });
  return found != classes_.end() ? *found : ColumnSet{column};
}

ScalarRef Premises::canonical(ScalarRef scalar) const { return substitute(build_, scalar, representatives_); }

bool Premises::imply(ScalarRef predicate) const {
  check_interrupts();
  const auto is_implied = [&](ScalarRef part) { return imply(part); };
  if (predicate->is(ScalarKind::and_of)) return std::ranges::all_of(predicate->args, is_implied);
  if (predicate->is(ScalarKind::true_value) || contains(predicates_, predicate)) return true;
  if (contains(canonical_predicates_, canonical(predicate))) return true;
  if (predicate->is(ScalarKind::is_not_null) && imply_not_null(predicate->args[0])) return true;
  if (const auto pair = column_equality(predicate)) return imply_equal(pair->left, pair->right);
  if (const auto bound = as_bound(predicate); bound && imply_bound(*bound)) return true;
  return !predicates_.empty() && build_.catalog().prover().implies(canonical_predicates_, canonical(predicate));
}

// An equality that is only stable joins no class, but still proves itself with its sides swapped.
bool Premises::imply_equal(ColumnId a, ColumnId b) const {
  const auto equates_both = [&](ScalarRef known) {
    return known->columns == ColumnSet{a, b} && column_equality(known);
  };
  return equivalents(a).contains(b) || std::ranges::any_of(predicates_, equates_both);
}

// Unlike the server's prover, this follows equalities between columns of different types.
bool Premises::imply_bound(const Bound& wanted) const {
  return std::ranges::any_of(bounds_, [&](const Bound& known) {
    const bool same_subject = known.column && wanted.column ? equivalents(*known.column).contains(*wanted.column)
                                                            : canonical(known.subject) == canonical(wanted.subject);
    return same_subject && is_within(build_, known.range, wanted.range);
  });
}

bool Premises::imply_not_null(ScalarRef value) const {
  ColumnSet known = not_null_;
  for (const ColumnId column : value->columns - not_null_) {
    if (std::ranges::any_of(predicates_, [&](ScalarRef p) { return rejects_nulls(p, {column}); })) known.add(column);
  }
  return is_never_null(value, known);
}

bool Premises::imply_constant(ScalarRef value) const {
  return std::ranges::any_of(bounds_, [&](const Bound& known) {
    const Range& range = known.range;
    return !range.is_open() && !range.in_list && range.family == value->type->family &&
           range.collation == value->type->collation && canonical(known.subject) == canonical(value);
  });
}

}  // namespace optimizer
