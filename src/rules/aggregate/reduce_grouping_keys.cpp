//   Aggregate[by id, name](R)  =>  Aggregate[by id, carrying name](R)    where id determines name
// The groups are the same, and any row of a group has its `name`. One key always stays: without keys an aggregate
// returns a row even for no input.
#include <algorithm>

#include "ir/facts.h"
#include "rule/registry.h"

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
    Vec<ColumnId> widest_first = aggregate.keys;
    std::ranges::stable_sort(widest_first, std::greater(), [&](ColumnId key) { return build.info(key).width; });
    for (const ColumnId key : widest_first) {
      const ColumnSet others = ColumnSet(aggregate.keys) - ColumnSet{key};
      if (others.empty() || !rel->input()->facts().closure(others).contains(key)) continue;
      std::erase(aggregate.keys, key);
      aggregate.carried.add(key);
    }
    out.add(build.node(std::move(aggregate), rel->inputs));
  }
};

const Register<ReduceGroupingKeys> entry({"ReduceGroupingKeys", "aggregate", RuleKind::rewrite,
                                          "Stops comparing grouping keys that the other keys determine."});

}  // namespace
}  // namespace optimizer
