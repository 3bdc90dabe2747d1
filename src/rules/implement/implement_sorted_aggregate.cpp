// A sorted aggregate needs sortable keys. With grouping sets, at least one set must be sortable, and each of the others
// sortable or hashable.
#include <algorithm>

#include "physical/grouping_sets.h"
#include "physical/operators/sorted_aggregate.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementSortedAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->as<Aggregate>();
    const auto sorts = [&](const ColumnSet& keys) { return can_sort(context.build, keys); };
    const auto runs = [&](const ColumnSet& keys) {
      return sorts(keys) || can_hash(context.build, keys, aggregate.calls);
    };
    if (aggregate.grouping_sets.empty()) return sorts(ColumnSet(aggregate.keys));
    return std::ranges::any_of(aggregate.grouping_sets, sorts) && std::ranges::all_of(aggregate.grouping_sets, runs);
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<SortedAggregate>(rel->as<Aggregate>()));
  }
};

const Register<ImplementSortedAggregate> implement_sorted_aggregate_rule(
    {"ImplementSortedAggregate", "implement", RuleKind::implementation,
     "Groups rows that arrive sorted, or aggregates them all as one group.", Need::required, 9});

}  // namespace
}  // namespace optimizer
