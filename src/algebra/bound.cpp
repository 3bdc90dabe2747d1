#include "algebra/bound.h"

#include <algorithm>

#include "algebra/prover.h"
#include "ir/predicate.h"

namespace optimizer {
namespace {

bool is_upper(Comparison c) { return c == Comparison::less || c == Comparison::less_or_equal; }
bool is_strict(Comparison c) { return c == Comparison::less || c == Comparison::greater; }

// Whether `a comparison b` is true, given the result of Prover::order(a, b).
bool holds(Comparison comparison, int order) {
  if (order == 0) return !is_strict(comparison);
  return comparison != Comparison::equal && is_upper(comparison) == (order < 0);
}

Vec<ScalarRef> constants_of(Builder& build, const Range& range) {
  return range.in_list ? build.catalog().prover().elements(build, range.constant) : Vec<ScalarRef>{range.constant};
}

}  // namespace

Range Range::complement() const {
  Range other = *this;
  if (is_upper(comparison)) {
    other.comparison = is_strict(comparison) ? Comparison::greater_or_equal : Comparison::greater;
  } else {
    other.comparison = is_strict(comparison) ? Comparison::less_or_equal : Comparison::less;
  }
  return other;
}

std::optional<Bound> as_bound(ScalarRef predicate) {
  const Function* function = predicate->function;
  // A stable comparison has no fixed range: how a date compares with a timestamptz depends on the time zone.
  if (function == nullptr || function->family == 0 || predicate->has(Features::is_mutable)) return std::nullopt;
  if (!predicate->is(ScalarKind::comparison) && !function->in_list) return std::nullopt;
  const std::size_t side = predicate->args[1]->is(ScalarKind::constant) || function->in_list ? 0 : 1;
  const ScalarRef constant = predicate->args[1 - side];
  if (!constant->is(ScalarKind::constant)) return std::nullopt;
  const Comparison comparison = side == 0 ? function->comparison : commuted(function->comparison);
  return Bound{predicate->args[side],
               compared_column(predicate, side),
               {function->family, function->collation, comparison, function->in_list, constant}};
}

bool is_within(Builder& build, const Range& inner, const Range& outer) {
  if (inner.family != outer.family || inner.collation != outer.collation) return false;
  Prover& prover = build.catalog().prover();
  const auto order = [&](ScalarRef a, ScalarRef b) { return prover.order(a, b, inner.family, inner.collation); };
  if (inner.is_open()) {
    if (!outer.is_open() || is_upper(inner.comparison) != is_upper(outer.comparison)) return false;
    const auto found = order(inner.constant, outer.constant);
    return found && (holds(outer.comparison, *found) || (*found == 0 && is_strict(inner.comparison)));
  }
  const Vec<ScalarRef> values = constants_of(build, inner);
  const Vec<ScalarRef> limits = constants_of(build, outer);
  return !values.empty() && std::ranges::all_of(values, [&](ScalarRef value) {
    return std::ranges::any_of(limits, [&](ScalarRef limit) {
      const auto found = order(value, limit);
      return found && holds(outer.comparison, *found);
    });
  });
}

}  // namespace optimizer
