//   Aggregate[f by ROLLUP(a, b)](R)  =>  FinalAggregate[f by ROLLUP(a, b)](PartialAggregate[f by a, b](R))
// Each set's groups are unions of the finest ones. Why: each row is grouped once rather than once for each set, and
// that step can run in parallel. An empty set still returns its row for no input, from the final step.
#include "algebra/roll_up.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct AggregateBelowGroupingSets final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return !aggregate.grouping_sets.empty() && !aggregate.keys.empty() && can_split(aggregate);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    for (const AggregatePhase phase : {AggregatePhase::partial, AggregatePhase::partial_per_worker}) {
      if (phase == AggregatePhase::partial_per_worker && context.estimator.stats(rel->input()).workers == 0) continue;
      Phases phases = split_phases(build, rel->as<Aggregate>(), phase);
      out.add(build.node(std::move(phases.final), {build.node(std::move(phases.partial), rel->inputs)}));
    }
  }
};

const Register<AggregateBelowGroupingSets> aggregate_below_grouping_sets_rule(
    {"AggregateBelowGroupingSets", "aggregate", RuleKind::exploration,
     "Aggregates once by all keys, and forms the grouping sets from those groups."});

}  // namespace
}  // namespace optimizer
