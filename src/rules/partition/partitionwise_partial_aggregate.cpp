//   Aggregate[f by g](A)
//     =>  FinalAggregate[f by g](PartialAggregate[f by g](A1) UNION ALL PartialAggregate[f by g](A2) UNION ALL ...)
// For groups that span partitions. Every call must be one that parallel workers may split, since that too divides a
// group's rows at will. A may be a partition-wise join. Grouping sets and volatile calls are left alone. Why: only the
// partial groups pass through the Append.
#include "algebra/roll_up.h"
#include "rule_api/registry.h"
#include "rules/partition/colocation.h"
#include "rules/setop/arms.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct PartitionwisePartialAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->as<Aggregate>();
    if (!context.settings.enabled.partitionwise_aggregate || !aggregate.is_plain() || rel->columns.empty() ||
        rel->has(Features::is_volatile | Features::unrepeatable) ||
        !can_split(aggregate, AggregateProperties::Split::per_worker))
      return false;
    const auto input = find_colocation(context, rel->input());
    return input && (aggregate.keys.empty() || !input->keeps_groups_whole(rel->input(), ColumnSet(aggregate.keys)));
  }
  bool is_promising(Rel rel, RuleContext& context) const override {
    return context.estimator.rows(rel->input()) >= context.promise().rows_per_arm_group * context.estimator.rows(rel) &&
           repays_slicing(context, *find_colocation(context, rel->input()));
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<Rel> arms = slice_by_slice(context, rel->input(), *find_colocation(context, rel->input()));
    if (arms.size() < 2) return;
    Phases phases = split_phases(build, rel->as<Aggregate>(), AggregatePhase::partial);
    for (Rel& arm : arms) arm = build.node(phases.partial, {arm});
    out.add_unnormalized(build.node(std::move(phases.final), {unite(build, arms[0]->columns, arms)}));
  }
};

const Register<PartitionwisePartialAggregate> partitionwise_partial_aggregate_rule(
    {"PartitionwisePartialAggregate", "partition", RuleKind::exploration,
     "Aggregates each partition and combines the results, under `enable_partitionwise_aggregate`."});

}  // namespace
}  // namespace optimizer
