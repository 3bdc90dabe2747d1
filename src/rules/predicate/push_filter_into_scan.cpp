//   Filter[p](Scan[q])  =>  Scan[q AND p]
// The server plans the scan, and keeps a leaky p behind the table's row security. A subquery that runs per row stays
// above, since its plan is ours to make.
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
    const Split split =
        split_conjuncts(rel->as<Filter>().predicate, [](ScalarRef c) { return !c->has(Features::has_subplan); });
    if (split.chosen.empty()) return;
    out.add(build.filter(split.rest, with_filter(build, rel->input()->as<Scan>(), build.all_of(split.chosen))));
  }
};

const Register<PushFilterIntoScan> push_filter_into_scan_rule(
    {"PushFilterIntoScan", "predicate", RuleKind::rewrite,
     "Hands a predicate to the table's scan, where an index may serve it.", Need::essential});

}  // namespace
}  // namespace optimizer
