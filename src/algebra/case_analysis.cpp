#include "algebra/case_analysis.h"

#include <algorithm>

#include "algebra/column_ranges.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

constexpr int most_splits = 16;  // Conditionals in one AND multiply their arms.

// Whether each part of the scalar that reads no column is a literal.
bool has_only_literal_operands(ScalarRef scalar) {
  check_interrupts();
  return scalar->columns.empty() ? scalar->is_literal() : std::ranges::all_of(scalar->args, has_only_literal_operands);
}

// Whether the scalar is a null constant under nothing but strict functions.
bool is_always_null(ScalarRef scalar) {
  check_interrupts();
  return scalar->is(ScalarKind::null_value) ||
         (scalar->function != nullptr && scalar->function->strict && std::ranges::any_of(scalar->args, is_always_null));
}

bool is_never_true(ScalarRef test) {
  return is_always_null(test->function != nullptr && test->function->in_list ? test->args[0] : test);
}

// Each member returns a condition that follows from its arguments. Weakening one to TRUE is always correct.
class CaseAnalysis {
 public:
  CaseAnalysis(Builder& build, const Scan& scan, Span<ScalarRef> tests) : build_(build), scan_(scan) {
    for (const ScalarRef test : tests) {
      if (const auto parts = as_test_of_row(scan, test)) always_evaluated_.push_back(parts->value);
    }
  }

  ScalarRef implied_by(ScalarRef predicate) {
    check_interrupts();
    if (predicate->is(ScalarKind::or_of))
      return map_args(build_, predicate, [&](ScalarRef arm) { return implied_by(arm); });
    const Span<ScalarRef> tests = conjuncts(predicate);
    if (std::ranges::any_of(tests, is_never_true)) return build_.boolean(false);
    for (const ScalarRef test : tests) {
      const ScalarRef conditional = find_conditional(build_, scan_, test);
      if (conditional != nullptr && splits_++ < most_splits) return split(predicate, conditional);
    }
    Vec<ScalarRef> implied;
    for (const ScalarRef test : tests) {
      if (!is_needless_null_test(test, tests))
        implied.push_back(test->is(ScalarKind::or_of) ? implied_by(without_null_arms(test, tests)) : infallible(test));
    }
    return build_.all_of(implied);
  }

 private:
  ScalarRef split(ScalarRef predicate, ScalarRef conditional) {
    Vec<ScalarRef> arms;
    for (const Branch& branch : build_.catalog().prover().branches(build_, conditional)) {
      Vec<ScalarRef> tests{branch.condition};
      for (const ScalarRef condition : branch.passed_over) tests.push_back(not_true(condition));
      tests.push_back(replace(build_, predicate, conditional, branch.value));
      arms.push_back(implied_by(build_.all_of(tests)));
    }
    return build_.any_of(arms);
  }

  // A condition for an index that holds where `condition` is false or null.
  ScalarRef not_true(ScalarRef condition) const {
    if (condition->is_literal()) return build_.boolean(!condition->is(ScalarKind::true_value));
    if (condition->is(ScalarKind::is_null) || condition->is(ScalarKind::is_not_null)) return build_.negate(condition);
    if (condition->is(ScalarKind::column)) return build_.any_of({build_.negate(condition), build_.is_null(condition)});
    const auto restriction = restriction_on(condition, columns_of(scan_.attributes));
    if (!restriction || restriction->comparison == Comparison::equal) return build_.boolean(true);
    using enum Comparison;
    constexpr Comparison opposites[] = {other, greater_or_equal, greater, other, less, less_or_equal};
    const ScalarRef opposite =
        build_.compare(opposites[static_cast<int>(restriction->comparison)], restriction->column, restriction->value);
    if (opposite == nullptr) return build_.boolean(true);
    return build_.any_of(
        {opposite, build_.is_null(build_.column(restriction->column)), build_.is_null(restriction->value)});
  }

  static bool rejects_null_in(Span<ScalarRef> tests, ScalarRef null_test) {
    const ScalarRef operand = null_test->args[0];
    return operand->is(ScalarKind::column) && std::ranges::any_of(tests, [&](ScalarRef test) {
             return test != null_test && rejects_nulls(test, operand->columns);
           });
  }

  static bool is_needless_null_test(ScalarRef test, Span<ScalarRef> tests) {
    return test->is(ScalarKind::is_not_null) && rejects_null_in(tests, test);
  }

  // The OR without its arms `x IS NULL` for which one of the tests beside it needs a value of x.
  ScalarRef without_null_arms(ScalarRef disjunction, Span<ScalarRef> tests) const {
    Vec<ScalarRef> arms = to_vec(disjunction->args);
    std::erase_if(arms, [&](ScalarRef arm) { return arm->is(ScalarKind::is_null) && rejects_null_in(tests, arm); });
    return build_.any_of(arms);
  }

  // Unlike Features::fallible, this counts calls that read no column: the conditional may be their guard.
  bool may_fail(ScalarRef scalar) const {
    check_interrupts();
    if (contains(always_evaluated_, scalar)) return false;
    return scalar->is(ScalarKind::subquery) ||
           (scalar->function != nullptr && scalar->function->features.has(Features::fallible)) ||
           std::ranges::any_of(scalar->args, [&](ScalarRef arg) { return may_fail(arg); });
  }

  // The test as a range of a column if it has one, and otherwise the test itself unless it may fail. An index must not
  // search by `timestamp > timestamptz`, which does not follow the column's order where the clocks change.
  ScalarRef infallible(ScalarRef test) const {
    auto parts = as_test_of_row(scan_, test);
    const bool converts = parts && test->function->converts[parts->operand == test->args[0] ? 0 : 1];
    if (converts && !parts->in_list) parts->operand = build_.catalog().cast(build_, parts->operand, parts->value->type);
    if (parts && parts->operand != nullptr && !may_fail(parts->value) && has_only_literal_operands(parts->operand)) {
      if (const auto found = range_of_column(build_, scan_, *parts, Preimage::Precision::tight)) return found->range;
    }
    return converts || may_fail(test) ? build_.boolean(true) : test;
  }

  Builder& build_;
  const Scan& scan_;
  Vec<ScalarRef> always_evaluated_;
  int splits_ = 0;
};

bool may_be_index_condition(const Scan& scan, ScalarRef predicate) {
  check_interrupts();
  const auto may_be = [&](ScalarRef part) { return may_be_index_condition(scan, part); };
  switch (predicate->kind) {
    case ScalarKind::and_of: return std::ranges::any_of(predicate->args, may_be);
    case ScalarKind::or_of: return std::ranges::all_of(predicate->args, may_be);
    case ScalarKind::comparison:
      return !predicate->function->is_inequality && as_test_of_row(scan, predicate) && scan.may_search_by(predicate);
    default: return scan.may_search_by(predicate);
  }
}

}  // namespace

ScalarRef find_conditional(Builder& build, const Scan& scan, ScalarRef test) {
  if (test->is(ScalarKind::or_of) || !test->columns.intersects(columns_of(scan.attributes))) return nullptr;
  check_interrupts();
  if (!build.catalog().prover().branches(build, test).empty()) return test;
  // What a function evaluates only sometimes, it may evaluate with a placeholder bound.
  const std::size_t eager = test->function != nullptr ? test->function->eager_args : test->args.size();
  for (std::size_t i = 0; i < eager && !test->is(ScalarKind::subquery); ++i) {
    if (const ScalarRef found = find_conditional(build, scan, test->args[i])) return found;
  }
  return nullptr;
}

ScalarRef searchable_cases(Builder& build, const Scan& scan, Span<ScalarRef> tests) {
  const ScalarRef cases = CaseAnalysis(build, scan, tests).implied_by(build.all_of(tests));
  return cases->is(ScalarKind::false_value) || may_be_index_condition(scan, cases) ? cases : nullptr;
}

}  // namespace optimizer
