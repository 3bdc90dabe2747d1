//   Aggregate(R), seen twice  =>  the same, with a hint
// The hint changes no row. Whether the rows are better shared is for ShareRepeatedSubplans and the costs to decide.
// Only aggregates are noted: storing the rows of a scan or a join seldom beats making them again, in parallel.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct MarkRepeatedSubplan final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return !rel->as<Aggregate>().is_repeated && rel->as<Aggregate>().phase == AggregatePhase::whole &&
           rel->outer.empty() && !rel->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Aggregate aggregate = rel->as<Aggregate>();
    aggregate.is_repeated = true;
    out.add(build.node(std::move(aggregate), rel->inputs));
  }
};

const Register<MarkRepeatedSubplan> mark_repeated_subplan_rule(
    {"MarkRepeatedSubplan", "cte", RuleKind::common_subexpression,
     "Notes that the statement computes the same groups more than once."});

}  // namespace
}  // namespace optimizer
