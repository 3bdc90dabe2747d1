//   Aggregate[f by k](A)  =>  Aggregate[f by k](A1) UNION ALL Aggregate[f by k](A2) UNION ALL ...
// Valid when the grouping keys determine the whole partition key, under the equality and collation of the partitioning.
// Each group then lies in one partition, so any aggregate will do. A may be a partition-wise join, but then a key that
// an outer join can set to null does not count: its nulls come from every partition. Grouping sets and volatile calls
// are left alone. A HAVING goes into the arms. Why: each arm's hash table or sort is smaller, and workers can take an
// arm each.
#include "rule_api/registry.h"
#include "rules/partition/colocation.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

struct PartitionwiseAggregate final : Rule {
  Pattern pattern() const override { return maybe<Filter>(match<Aggregate>(any_input())); }
  bool check(Rel rel, RuleContext& context) const override { return find_colocation(context, rel).has_value(); }
  bool is_promising(Rel rel, RuleContext& context) const override {
    return repays_slicing(context, *find_colocation(context, rel));
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const Vec<Rel> arms = slice_by_slice(context, rel, *find_colocation(context, rel));
    if (arms.size() > 1) out.add_unnormalized(unite(context.build, rel->columns, arms));
  }
};

const Register<PartitionwiseAggregate> partitionwise_aggregate_rule(
    {"PartitionwiseAggregate", "partition", RuleKind::exploration,
     "Groups by a partition key partition by partition, under `enable_partitionwise_aggregate`."});

}  // namespace
}  // namespace optimizer
