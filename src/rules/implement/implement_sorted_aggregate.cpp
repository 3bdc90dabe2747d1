// Every key must be sortable.
#include <algorithm>

#include "rule/registry.h"

namespace optimizer {
namespace {

struct ImplementSortedAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    return std::ranges::all_of(rel->as<Aggregate>().keys,
                               [&](ColumnId key) { return context.build.type(key).family != 0; });
  }
  void transform(Rel, RuleContext&, Results& out) const override { out.implement(Algorithm::sorted_aggregate); }
};

const Register<ImplementSortedAggregate> entry({"ImplementSortedAggregate", "implement", RuleKind::implementation,
                                                "Groups rows that arrive sorted, or aggregates them all as one group.",
                                                Need::required, 9});

}  // namespace
}  // namespace optimizer
