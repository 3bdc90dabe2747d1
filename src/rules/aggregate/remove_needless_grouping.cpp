//   Aggregate[sum(x) by k](R)  =>  Project[x](R)    where k is a key of R
// A UNIQUE column that may be null is not enough, as its nulls repeat. Each call must have a known value for one row.
#include <algorithm>

#include "algebra/aggregate_call.h"
#include "ir/guards.h"
#include "ir/properties.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct RemoveNeedlessGrouping final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && !aggregate.keys.empty() &&
           std::ranges::all_of(aggregate.calls, can_roll_up, &Item::value) &&
           rel->input()->properties().is_key(ColumnSet(aggregate.keys));
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<Item> results = rel->as<Aggregate>().calls;
    for (Item& result : results) result.value = over_one_row(build, result.value);
    // No result may be fallible: a HAVING on it would be pushed down to the scans, and evaluate it on further rows.
    if (std::ranges::none_of(results, [](const Item& result) { return result.value->has(Features::fallible); }))
      out.add(build.project(std::move(results), guard_outputs(build, rel->input(), rel->columns | rel->op->reads)));
  }
};

const Register<RemoveNeedlessGrouping> remove_needless_grouping_rule(
    {"RemoveNeedlessGrouping", "aggregate", RuleKind::rewrite,
     "Removes a grouping or DISTINCT whose groups each have one row."});

}  // namespace
}  // namespace optimizer
