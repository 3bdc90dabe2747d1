//   Aggregate[count(DISTINCT x) by k](R)  =>  Aggregate[count(x) by k](R)    where k and x together are a key of R
// MIN and MAX lose their DISTINCT without any key. The call must give the same result in any order, as DISTINCT also
// sorts its input.
#include <algorithm>

#include "algebra/aggregate_call.h"
#include "ir/properties.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct RemoveNeedlessDistinct final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && std::ranges::any_of(aggregate.calls, [](const Item& call) {
             return call.value->function->aggregate.distinct;
           });
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Aggregate aggregate = rel->as<Aggregate>();
    for (auto& [column, call] : aggregate.calls) {
      const AggregateProperties& properties = call->function->aggregate;
      if (!properties.distinct || properties.name == AggregateProperties::Name::other) continue;
      const ScalarRef value = call->args[0];
      if (is_extreme(call) || (value->is(ScalarKind::column) &&
                               rel->input()->properties().is_key(ColumnSet(aggregate.keys) | value->columns)))
        call = build.call(build.catalog().without_distinct(call->function), call->args);
    }
    out.add(build.node(std::move(aggregate), rel->inputs));
  }
};

const Register<RemoveNeedlessDistinct> remove_needless_distinct_rule(
    {"RemoveNeedlessDistinct", "aggregate", RuleKind::rewrite,
     "Drops an aggregate's DISTINCT when its argument cannot repeat within a group."});

}  // namespace
}  // namespace optimizer
