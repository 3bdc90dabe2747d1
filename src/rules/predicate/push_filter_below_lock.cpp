//   Filter[p](Lock(R))  =>  Lock(Filter[p](R)),    with p added to the recheck
// `SELECT ... FROM (SELECT ... FOR UPDATE) s WHERE p` locks only the rows that pass p, as PostgreSQL's manual says. A
// row whose latest version fails p is locked and not returned, as before. A predicate that is volatile, reads a
// volatile output or runs a subquery stays above, as under the stock planner.
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PushFilterBelowLock final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Lock>(any_input())); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Lock lock = rel->input()->as<Lock>();
    const auto latest = [&](ScalarRef conjunct) { return substitute(build, conjunct, lock.recheck.values); };
    const Split split = split_conjuncts(rel->as<Filter>().predicate, [&](ScalarRef conjunct) {
      return !conjunct->has(Features::has_subplan) && !latest(conjunct)->has(Features::is_volatile);
    });
    if (split.chosen.empty()) return;
    for (const ScalarRef conjunct : split.chosen) {
      if (latest(conjunct) != conjunct) lock.recheck.conditions.push_back(latest(conjunct));
    }
    const Rel rows = build.filter(split.chosen, rel->input()->input());
    out.add(build.filter(split.rest, build.node(std::move(lock), {rows})));
  }
};

const Register<PushFilterBelowLock> push_filter_below_lock_rule(
    {"PushFilterBelowLock", "predicate", RuleKind::rewrite,
     "Tests a predicate before a subquery's FOR UPDATE, so that only the rows that pass are locked.", Need::required});

}  // namespace
}  // namespace optimizer
