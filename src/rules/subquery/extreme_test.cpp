#include "rules/subquery/extreme_test.h"

#include "algebra/aggregate_call.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

// The test as `column OP value`, for a column of `right`. Also accepts a negated comparison, and `<>` as `other`.
std::optional<Restriction> inequality_on(ScalarRef test, const ColumnSet& right) {
  if (test->is(ScalarKind::not_of)) {
    const auto opposite = restriction_on(test->args[0], right);
    if (!opposite || opposite->comparison == Comparison::other || opposite->comparison == Comparison::equal)
      return std::nullopt;
    constexpr Comparison negations[] = {Comparison::other,   Comparison::greater_or_equal,
                                        Comparison::greater, Comparison::other,
                                        Comparison::less,    Comparison::less_or_equal};
    return Restriction{opposite->column, negations[static_cast<int>(opposite->comparison)], opposite->value};
  }
  if (!test->is(ScalarKind::comparison) || !test->function->is_inequality) return restriction_on(test, right);
  for (const std::size_t operand : {0, 1}) {
    const ScalarRef own = test->args[operand];
    const ScalarRef value = test->args[1 - operand];
    if (own->is(ScalarKind::column) && !value->columns.intersects(right) && own->type->family == value->type->family &&
        own->type->collation == 0)
      return Restriction{own->column, Comparison::other, value};
  }
  return std::nullopt;
}

}  // namespace

std::optional<ExtremeTest> as_extreme_test(ScalarRef on, const ColumnSet& right) {
  const Split tests = split_conjuncts(
      on, [&](ScalarRef c) { return c->columns.intersects(right) && equated_columns(c, right).empty(); });
  if (tests.chosen.size() != 1 || on->has(Features::is_volatile | Features::has_subplan)) return std::nullopt;
  const auto inequality = inequality_on(tests.chosen[0], right);
  if (!inequality) return std::nullopt;
  return ExtremeTest{equated_columns(on, right), tests.chosen[0], inequality->column, inequality->comparison};
}

ScalarRef add_extreme(Builder& build, Aggregate& aggregate, ColumnId column, bool greatest) {
  const ScalarRef call = build.builtin(greatest ? Builtin::max : Builtin::min, {build.column(column)});
  return call == nullptr ? nullptr : result_of(build, aggregate, call);
}

}  // namespace optimizer
