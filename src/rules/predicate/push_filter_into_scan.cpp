//   Filter[p](Scan[q])  =>  Scan[q AND p]
// The server plans the scan, and keeps a leaky p behind the table's row security. A subquery that runs per row stays
// above, since its plan is ours to make. If that is an uncorrelated IN, which is cheap to test, an expensive p that no
// index serves stays above too, to be tested after it.
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PushFilterIntoScan final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Scan>()); }
  // A volatile filter in the scan belongs to a query block below, and must see all of that block's rows.
  bool check(Rel rel, RuleContext&) const override {
    return !rel->input()->as<Scan>().filter->has(Features::is_volatile);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef predicate = rel->as<Filter>().predicate;
    bool has_cheap_subplan = false;
    visit_subqueries(predicate, [&](ScalarRef found) {
      has_cheap_subplan |= found->has(Features::has_subplan) && found->subquery->outer.empty();
    });
    const double expensive = context.settings.costs.expensive_cost();
    const Split split = split_conjuncts(predicate, [&](ScalarRef c) {
      return !c->has(Features::has_subplan) &&
             (!has_cheap_subplan || c->cost < expensive || rel->input()->as<Scan>().may_search_by(c));
    });
    if (split.chosen.empty()) return;
    out.add(build.filter(split.rest, with_filter(build, rel->input()->as<Scan>(), build.all_of(split.chosen))));
  }
};

const Register<PushFilterIntoScan> push_filter_into_scan_rule(
    {"PushFilterIntoScan", "predicate", RuleKind::rewrite,
     "Hands a predicate to the table's scan, where an index may serve it.", Need::essential});

}  // namespace
}  // namespace optimizer
