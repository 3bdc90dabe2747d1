//   Limit[by k](Project[k := f(x), y := g(x)](R))  =>  Project[y := g(x)](Limit[by k](Project[k := f(x)](R)))
// A volatile g stays below, as it must also run for the rows that an OFFSET skips. Nothing is pulled above an OFFSET 0:
// there are no rows to save, and the outer query could then evaluate g more than once for a row.
#include "ir/fence.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PullProjectAboveLimit final : Rule {
  Pattern pattern() const override { return match<Limit>(match<Project>(any_input())); }
  bool check(Rel rel, RuleContext&) const override { return !is_fence(rel->as<Limit>()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ColumnSet keys = columns_of(rel->as<Limit>().order);
    Vec<Item> below;
    Vec<Item> above;
    for (const Item& item : rel->input()->as<Project>().items) {
      (keys.contains(item.column) || item.value->has(Features::is_volatile) ? below : above).push_back(item);
    }
    if (above.empty()) return;
    out.add(build.project(std::move(above),
                          build.with_inputs(rel, {build.project(std::move(below), rel->input()->input())})));
  }
};

const Register<PullProjectAboveLimit> pull_project_above_limit_rule(
    {"PullProjectAboveLimit", "limit", RuleKind::rewrite,
     "Computes a subquery's expressions only for the rows that its reader's LIMIT keeps.", Need::essential});

}  // namespace
}  // namespace optimizer
