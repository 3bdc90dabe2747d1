#include "algebra/column_ranges.h"

#include <algorithm>

#include "base/interrupt.h"

namespace optimizer {
namespace {

constexpr std::size_t most_listed_ranges = 32;  // The server plans an index scan for each.

}  // namespace

std::optional<TestOfRow> as_test_of_row(const Scan& scan, ScalarRef predicate) {
  const Function* test = predicate->function;
  if (test == nullptr || !(predicate->is(ScalarKind::comparison) || test->in_list) ||
      predicate->has(Features::is_volatile))
    return std::nullopt;
  const ColumnSet own = columns_of(scan.attributes);
  const ScalarRef left = predicate->args[0];
  const ScalarRef right = predicate->args[1];
  if (left->columns.intersects(own) == right->columns.intersects(own)) return std::nullopt;
  if (left->columns.intersects(own)) return TestOfRow{left, test->comparison, right, test->in_list};
  return test->in_list ? std::nullopt : std::optional(TestOfRow{right, commuted(test->comparison), left, false});
}

std::optional<Preimage> range_of_column(Builder& build, const Scan& scan, const TestOfRow& test,
                                        Preimage::Precision precision) {
  const ScalarRef call = test.operand;
  if (test.comparison == Comparison::other || !call->is(ScalarKind::call) || call->columns.size() != 1 ||
      !scan.may_search_by(call))
    return std::nullopt;
  Prover& prover = build.catalog().prover();
  const Vec<ScalarRef> values = test.in_list ? prover.elements(build, test.value) : Vec<ScalarRef>{test.value};
  if (values.empty() || values.size() > most_listed_ranges) return std::nullopt;
  Vec<ScalarRef> ranges;
  bool is_exact = true;
  for (const ScalarRef value : values) {
    const auto found = prover.preimage(build, call, test.comparison, value, precision);
    if (!found) return std::nullopt;
    ranges.push_back(found->range);
    is_exact &= found->is_exact;
  }
  return Preimage{build.any_of(ranges), is_exact};
}

ScalarRef map_tests(Builder& build, ScalarRef predicate, FunctionRef<ScalarRef(ScalarRef)> map) {
  check_interrupts();
  if (!predicate->is(ScalarKind::and_of) && !predicate->is(ScalarKind::or_of)) return map(predicate);
  Vec<ScalarRef> args = to_vec(predicate->args);
  for (ScalarRef& arg : args) {
    const ScalarRef mapped = map_tests(build, arg, map);
    const auto is_there = [&](ScalarRef conjunct) { return contains(conjuncts(predicate), conjunct); };
    if (mapped != arg && !std::ranges::all_of(conjuncts(mapped), is_there)) arg = mapped;
  }
  return build.with_args(predicate, args);
}

}  // namespace optimizer
