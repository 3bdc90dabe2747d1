// Runs whole arms of a UNION ALL in parallel, as those of a partition-wise aggregate. The Gather enforcer cannot,
// because it needs rows that can be divided at will, and a group cannot. Every arm must be a grouping, whose rows have
// no order to keep.
#include <bit>

#include "physical/operators/gathered_union.h"
#include "rule_api/registry.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

bool is_whole_grouping(Rel arm) {
  while (arm->is<Project>() || arm->is<Filter>() || arm->is<Narrow>()) arm = arm->input();
  return arm->is<Aggregate>() && arm->as<Aggregate>().is_plain();
}

struct ImplementGatheredUnion final : Rule {
  Pattern pattern() const override { return match<SetOp>(); }
  bool check(Rel rel, RuleContext& context) const override {
    const Settings& settings = context.settings;
    return settings.enabled.parallel_append && settings.max_workers > 0 && is_union_all(rel) && rel->outer.empty() &&
           !rel->has(Features::leader_only | Features::is_volatile) &&
           std::ranges::all_of(rel->inputs, is_whole_grouping);
  }
  // As for the stock planner's Parallel Append, the workers grow with the logarithm of the number of arms.
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const int workers = std::min(context.settings.max_workers, static_cast<int>(std::bit_width(rel->inputs.size())));
    out.implement(make<GatheredUnion>(rel->as<SetOp>(), workers));
  }
};

const Register<ImplementGatheredUnion> implement_gathered_union_rule(
    {"ImplementGatheredUnion", "implement", RuleKind::implementation,
     "Gives each worker whole arms of a UNION ALL of groupings."});

}  // namespace
}  // namespace optimizer
