//   Join[c](Scan[q AND p], R)  =>  Filter[p](Join[c](Scan[q], R))
// For an expensive p, where the join returns fewer rows than the scan (Hellerstein and Stonebraker, 1993). The scan
// must be on a side that the join adds no nulls to, and its filter must not be volatile. No condition of the join may
// be able to fail, because p may be its guard: `is_number(a.code) AND a.code::int = b.id`. A p that an index can serve,
// or that reads no column of the table, stays in the scan.
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct DeferExpensiveFilter final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const Join& join = rel->as<Join>();
    return join.kind != JoinKind::full && !join.on->has(Features::fallible | Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const double expensive = context.settings.costs.expensive_cost();
    const std::size_t sides = rel->as<Join>().kind == JoinKind::inner ? 2 : 1;
    for (std::size_t side = 0; side < sides; ++side) {
      const auto* scan = rel->inputs[side]->try_as<Scan>();
      if (scan == nullptr || scan->filter->cost < expensive || scan->filter->has(Features::is_volatile)) continue;
      const ColumnSet attributes = columns_of(scan->attributes);
      const Split split = split_conjuncts(scan->filter, [&](ScalarRef test) {
        return test->cost >= expensive && test->columns.intersects(attributes) && !scan->may_search_by(test);
      });
      if (split.chosen.empty() ||
          !context.is_wanted(context.estimator.rows(rel) < context.estimator.rows(rel->inputs[side])))
        continue;

      Scan wider = *scan;
      wider.output |= build.all_of(split.chosen)->columns & attributes;
      Rel inputs[] = {rel->left(), rel->right()};
      inputs[side] = with_filter_replaced(build, std::move(wider), build.all_of(split.rest));
      out.add(build.filter(split.chosen, build.with_inputs(rel, inputs)));
    }
  }
};

const Register<DeferExpensiveFilter> defer_expensive_filter_rule(
    {"DeferExpensiveFilter", "predicate", RuleKind::exploration,
     "Tests a table's expensive condition only on the rows that a join keeps."});

}  // namespace
}  // namespace optimizer
