//   Aggregate[by id, name](R)  =>  Aggregate[by id, carrying name](R)    where id determines name
// The groups are the same, and any row of a group has its `name`.
#include "rule_api/registry.h"
#include "rules/aggregate/reduce_keys.h"

namespace optimizer {
namespace {

struct ReduceGroupingKeys final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->as<Aggregate>().is_plain() && rel->as<Aggregate>().keys.size() > 1;
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Aggregate aggregate = rel->as<Aggregate>();
    reduce_keys(build, aggregate, rel->input());
    out.add(build.node(std::move(aggregate), rel->inputs));
  }
};

const Register<ReduceGroupingKeys> reduce_grouping_keys_rule(
    {"ReduceGroupingKeys", "aggregate", RuleKind::rewrite,
     "Stops comparing grouping keys that the other keys determine."});

}  // namespace
}  // namespace optimizer
