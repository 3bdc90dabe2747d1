//   Scan[a > x OR (a = x AND b > y)]  =>  Scan[(a, b) > (x, y)]
// That is how a row comparison is defined, nulls included. Where the columns' directions differ, no row comparison is
// equivalent. Then the OR stays, and `a >= x`, which it implies, is added for the index. It is added to the row
// comparison too if `a` is a partition key, has an index such as BRIN or is in a foreign table, which cannot use a row
// comparison.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

bool is_strict(Comparison comparison) { return comparison == Comparison::less || comparison == Comparison::greater; }

// Parses a keyset predicate into `steps`, one comparison for each column, and returns whether it is one. Accepts both
// `p OR (a = x AND q) OR (a = x AND b = y AND r)` and `p OR (a = x AND (q OR (b = y AND r)))`.
bool add_steps(Builder& build, ScalarRef predicate, const ColumnSet& own, Vec<Restriction>& steps) {
  check_interrupts();
  if (!predicate->is(ScalarKind::or_of)) {
    const auto last = restriction_on(predicate, own);
    if (last) steps.push_back(*last);
    return last && last->comparison != Comparison::other && last->comparison != Comparison::equal;
  }
  Vec<ScalarRef> arms = to_vec(predicate->args);
  const auto first = std::ranges::find_if(arms, [&](ScalarRef arm) { return restriction_on(arm, own).has_value(); });
  if (first == arms.end()) return false;
  const Restriction step = steps.emplace_back(*restriction_on(*first, own));
  arms.erase(first);
  for (ScalarRef& arm : arms) {
    const Split tie = split_conjuncts(arm, [&](ScalarRef conjunct) {
      const auto equality = restriction_on(conjunct, own);
      return equality && equality->comparison == Comparison::equal && equality->column == step.column &&
             equality->value == step.value;
    });
    if (tie.chosen.empty()) return false;
    arm = build.all_of(tie.rest);
  }
  return is_strict(step.comparison) && add_steps(build, build.any_of(arms), own, steps);
}

ScalarRef convert(Builder& build, const Scan& scan, ScalarRef predicate) {
  Vec<Restriction> steps;
  if (!predicate->is(ScalarKind::or_of) || predicate->has(Features::fallible) ||
      !add_steps(build, predicate, columns_of(scan.attributes), steps))
    return predicate;
  if (!scan.may_search_by(build.column(steps[0].column))) return predicate;

  const bool ascends = steps[0].comparison == Comparison::greater;
  const ScalarRef start = build.compare(ascends ? Comparison::greater_or_equal : Comparison::less_or_equal,
                                        steps[0].column, steps[0].value);
  Vec<ScalarRef> columns;
  Vec<ScalarRef> values;
  for (const Restriction& step : steps) {
    if (ascends != (step.comparison > Comparison::equal))
      return start == nullptr || contains(conjuncts(scan.filter), start) ? predicate : build.all_of({start, predicate});
    columns.push_back(build.column(step.column));
    values.push_back(step.value);
  }
  const ScalarRef rows = build.catalog().compare_rows(build, steps.back().comparison, columns, values);
  if (rows == nullptr) return predicate;
  const int attribute = std::ranges::find(scan.attributes, steps[0].column, &Attribute::column)->number;
  return start != nullptr && contains(scan.table->coarsely_searchable, attribute) ? build.all_of({start, rows}) : rows;
}

struct KeysetToRowComparison final : Rule {
  Pattern pattern() const override { return match<Scan>(); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    Vec<ScalarRef> all = to_vec(conjuncts(scan.filter));
    for (ScalarRef& conjunct : all) conjunct = convert(build, scan, conjunct);
    if (Span<ScalarRef>(all) != conjuncts(scan.filter)) out.add(with_filter_replaced(build, scan, build.all_of(all)));
  }
};

const Register<KeysetToRowComparison> keyset_to_row_comparison_rule(
    {"KeysetToRowComparison", "predicate", RuleKind::rewrite,
     "Lets an index start where a page of results ended, when that is spelled with OR."});

}  // namespace
}  // namespace optimizer
