//   Scan[date(t) = '2024-03-01']  =>  Scan[t >= '2024-03-01' AND t < '2024-03-02']
// The function is monotone, and is null only for null, so each result has one range of arguments. Where the range's
// ends are uncertain, as in the session's time zone, a wider range is added and the comparison stays. A column that has
// an index on some expression is left alone, as the index may be on this very call. So is a column of which a
// materialized view may store a function, as the rewrite would hide that match. SearchThroughFunction offers those
// ranges by cost, and the ones that are expensive to test.
#include "algebra/column_ranges.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"
#include "views/matcher.h"

namespace optimizer {
namespace {

// The most that testing one end of the range may cost, as a multiple of the comparison's cost.
constexpr double most_cost_of_end = 3;

ScalarRef expose(Builder& build, const Scan& scan, ScalarRef predicate) {
  const auto test = as_test_of_row(scan, predicate);
  if (!test || test->in_list || !test->value->columns.empty()) return predicate;
  const auto attribute = std::ranges::find(scan.attributes, test->operand->columns.first(), &Attribute::column);
  if (attribute == scan.attributes.end() || contains(scan.table->sorted_expressions, attribute->number))
    return predicate;
  const auto found = range_of_column(build, scan, *test, Preimage::Precision::rough);
  const auto is_cheap = [&](ScalarRef end) { return end->cost <= most_cost_of_end * predicate->cost; };
  if (!found || !std::ranges::all_of(conjuncts(found->range), is_cheap)) return predicate;
  return found->is_exact ? found->range : build.all_of({found->range, predicate});
}

struct ExposeColumn final : Rule {
  Pattern pattern() const override { return match<Scan>(); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    const ScalarRef exposed = map_tests(build, scan.filter, [&](ScalarRef test) { return expose(build, scan, test); });
    if (exposed == scan.filter || (context.views != nullptr && context.views->claims_filter(scan))) return;
    out.add(with_filter_replaced(build, scan, exposed));
  }
};

const Register<ExposeColumn> expose_column_rule(
    {"ExposeColumn", "predicate", RuleKind::rewrite,
     "Turns a comparison of a column's date, year, truncation, cast or sum into a range that an index can serve."});

}  // namespace
}  // namespace optimizer
