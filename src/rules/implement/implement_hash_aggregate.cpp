// A hash aggregate needs hashable keys, and cannot run a DISTINCT or ordered call.
#include "physical/grouping_sets.h"
#include "physical/operators/hash_aggregate.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementHashAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return can_hash(context.build, ColumnSet(aggregate.keys), aggregate.calls);
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<HashAggregate>(rel->as<Aggregate>()));
  }
};

const Register<ImplementHashAggregate> implement_hash_aggregate_rule({"ImplementHashAggregate", "implement",
                                                                      RuleKind::implementation,
                                                                      "Groups rows in a hash table.", Need::essential,
                                                                      10});

}  // namespace
}  // namespace optimizer
