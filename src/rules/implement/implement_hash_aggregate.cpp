// Every key must be hashable. A DISTINCT or ordered call sorts its group's rows, which the executor does only for one
// group at a time.
#include <algorithm>

#include "rule/registry.h"

namespace optimizer {
namespace {

struct ImplementHashAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->as<Aggregate>();
    const auto sorts = [](const Item& call) {
      return call.value->function->aggregate.distinct || call.value->function->aggregate.ordered;
    };
    return !aggregate.keys.empty() && std::ranges::none_of(aggregate.calls, sorts) &&
           std::ranges::all_of(aggregate.keys, [&](ColumnId key) { return context.build.type(key).hashable; });
  }
  void transform(Rel, RuleContext&, Results& out) const override { out.implement(Algorithm::hash_aggregate); }
};

const Register<ImplementHashAggregate> entry({"ImplementHashAggregate", "implement", RuleKind::implementation,
                                              "Groups rows in a hash table.", Need::essential, 10});

}  // namespace
}  // namespace optimizer
