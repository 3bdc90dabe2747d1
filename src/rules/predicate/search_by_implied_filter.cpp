//   Filter[(a = 1 AND p) OR (b = 2 AND q)](Scan)  =>  Filter[the same](Scan[a = 1 OR b = 2])
// For an OR that stays above the scan because p or q holds a subquery. The derived filter follows from it, and keeps
// only conjuncts that cannot fail. Why: indexes can now find each arm's rows, and partitions can be pruned.
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SearchByImpliedFilter final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Scan>()); }

  bool check(Rel rel, RuleContext&) const override { return !rel->has(Features::is_volatile); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->input()->as<Scan>();
    const ScalarRef implied = implied_filter(build, rel->as<Filter>().predicate, rel->input()->columns | rel->outer);
    const Split useful = split_conjuncts(implied, [&](ScalarRef conjunct) {
      return !contains(conjuncts(scan.filter), conjunct) &&
             std::ranges::all_of(disjuncts(conjunct), [&](ScalarRef arm) { return scan.may_search_by(arm); });
    });
    static const RuleMask this_rule = rules_named({"SearchByImpliedFilter"});
    if (!useful.chosen.empty())
      out.add(build.with_inputs(rel, {with_filter(build, scan, build.all_of(useful.chosen))}), {.at_root = this_rule});
  }
};

const Register<SearchByImpliedFilter> search_by_implied_filter_rule(
    {"SearchByImpliedFilter", "predicate", RuleKind::exploration,
     "Lets indexes serve an OR whose arms hold subqueries.", Need::essential});

}  // namespace
}  // namespace optimizer
