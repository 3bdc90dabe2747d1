//   Project[b := f(a)](Project[a := g(x)](R))  =>  Project[a := g(x), b := f(g(x))](R)
// Not if `a` is volatile or holds a subquery that runs per row, which must not run twice. Nor if it is expensive:
// chains of views that each mention their input twice would double in size with every level. Where the stock planner
// would not merge the subquery either, and so calls a user's function once, such a call counts as expensive.
#include <algorithm>

#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/simplify/block_end.h"

namespace optimizer {
namespace {

struct MergeProjects final : Rule {
  Pattern pattern() const override { return match<Project>(match<Project>(any_input())); }
  bool check(Rel rel, RuleContext& context) const override {
    const double operators = ends_block(rel->input()->input()) ? context.promise().most_inlined_above_block_operators
                                                               : context.promise().most_inlined_operators;
    const double limit = operators * context.settings.costs.cpu_operator;
    return std::ranges::all_of(rel->input()->as<Project>().items, [&](const Item& item) {
      return !rel->op->reads.contains(item.column) || (can_inline(item) && item.value->cost <= limit);
    });
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Vec<Item>& lower = rel->input()->as<Project>().items;
    Vec<Item> items = lower;
    for (const Item& item : rel->as<Project>().items)
      items.push_back({item.column, substitute(build, item.value, lower)});
    out.add(build.project(std::move(items), rel->input()->input()));
  }
};

const Register<MergeProjects> merge_projects_rule({"MergeProjects", "simplify", RuleKind::rewrite,
                                                   "Makes one projection of two."});

}  // namespace
}  // namespace optimizer
