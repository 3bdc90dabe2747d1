//   Output[order](MultiJoin)  =>  Output[order](MultiJoin with a hint),    and likewise for windows and DISTINCT ON
// The hint changes no row. With it, the enumerators also look for a tree that keeps one input's order, and so spares
// the result a sort.
#include "rule_api/registry.h"
#include "rules/join/join_hint.h"

namespace optimizer {
namespace {

Span<SortKey> order_needed_by(Rel rel) {
  if (const auto* window = rel->try_as<Window>()) return window->partition.empty() ? window->order : window->partition;
  return rel->is<Output>() ? rel->as<Output>().order : rel->as<DistinctOn>().order;
}

struct HintOrder final : Rule {
  Pattern pattern() const override { return match<Output, Window, DistinctOn>(any_input()); }

  bool check(Rel rel, RuleContext&) const override { return !order_needed_by(rel).empty(); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(build.with_inputs(rel, {with_join_hint(build, rel->input(), order_needed_by(rel), false)}));
  }
};

const Register<HintOrder> hint_order_rule({"HintOrder", "join", RuleKind::rewrite,
                                           "Tells a multi-join in which order its rows are wanted."});

}  // namespace
}  // namespace optimizer
