//   Join[a.k = b.k](A, B)  =>  Join[a.k = b.k](A1, B1) UNION ALL Join[a.k = b.k](A2, B2) UNION ALL ...
// Valid for every kind of join when A and B are partitioned by one scheme, and the condition equates their whole keys
// under the equality and collation of that scheme. Equal keys are then in partitions whose bounds overlap, and those
// are joined in one arm. A partition without a counterpart is joined with no rows, which keeps its rows in an outer or
// an anti join. A volatile join is left alone, and so is a scan that could prune partitions at run time. Of a
// multi-join, the inputs that qualify are joined first. Why: each arm's hash table is smaller, and each arm gets the
// plan that suits its own sizes and indexes.
#include "rule_api/registry.h"
#include "rules/partition/colocation.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

// The colocated inputs of a Join or a MultiJoin. A Join counts as a single input.
std::optional<ColocatedInputs> colocated_part(Rel rel, RuleContext& context) {
  if (rel->is<MultiJoin>()) return find_colocated_inputs(context, flatten_joins(context.build, rel));
  const auto colocation = find_colocation(context, rel);
  if (!colocation) return std::nullopt;
  return ColocatedInputs{*colocation, {{rel}, {{JoinKind::inner, context.build.boolean(true)}}}};
}

// Whether the memo has another form of this join, on which the rule fires with the same effect: the commuted join, or
// the multi-join that it is an order of.
bool has_twin(Rel rel, RuleContext& context) {
  const auto* join = rel->try_as<Join>();
  if (join == nullptr) return false;
  if (context.settings.joins.reorder && is_flattenable(rel) && flatten_joins(context.build, rel).inputs.size() > 2)
    return true;
  return (join->kind == JoinKind::inner || join->kind == JoinKind::full) && rel->left()->id > rel->right()->id;
}

struct PartitionwiseJoin final : Rule {
  Pattern pattern() const override { return match<Join, MultiJoin>(); }
  bool check(Rel rel, RuleContext& context) const override {
    return context.settings.enabled.partitionwise_join && !rel->has(Features::is_volatile | Features::unrepeatable) &&
           colocated_part(rel, context);
  }
  bool is_promising(Rel rel, RuleContext& context) const override {
    return !has_twin(rel, context) && repays_slicing(context, colocated_part(rel, context)->colocation);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    ColocatedInputs parts = *colocated_part(rel, context);
    const Rel join = unflatten(build, parts.colocated);
    const Vec<Rel> arms = slice_by_slice(context, join, parts.colocation);
    if (arms.empty()) return;
    FlatJoin& result = parts.others;
    result.inputs.insert(result.inputs.begin(), arms.size() == 1 ? arms[0] : unite(build, join->columns, arms));
    result.members.insert(result.members.begin(), parts.colocated.members[0]);
    out.add_unnormalized(unflatten(build, result));
  }
};

const Register<PartitionwiseJoin> partitionwise_join_rule(
    {"PartitionwiseJoin", "partition", RuleKind::exploration,
     "Joins tables partition by partition, under `enable_partitionwise_join`."});

}  // namespace
}  // namespace optimizer
