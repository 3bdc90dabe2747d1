//   Aggregate[f by k](R)  =>  FinalAggregate[f by k](PartialAggregate[f by k](R))
// Every call needs a combine function, and a way to pass its state between processes. DISTINCT and ordered calls have
// neither.
#include "algebra/roll_up.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct SplitAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    return context.estimator.stats(rel->input()).workers > 0 && rel->as<Aggregate>().is_plain() &&
           can_split(rel->as<Aggregate>(), AggregateProperties::Split::per_worker);
  }
  bool is_promising(Rel rel, RuleContext& context) const override {
    return context.estimator.rows(rel->input()) >=
           context.promise().rows_per_worker_group * context.estimator.rows(rel);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Phases phases = split_phases(build, rel->as<Aggregate>(), AggregatePhase::partial_per_worker);
    out.add(build.node(std::move(phases.final), {build.node(std::move(phases.partial), rel->inputs)}));
  }
};

const Register<SplitAggregate> split_aggregate_rule(
    {"SplitAggregate", "aggregate", RuleKind::exploration,
     "Aggregates each worker's rows, and combines the results above the Gather."});

}  // namespace
}  // namespace optimizer
