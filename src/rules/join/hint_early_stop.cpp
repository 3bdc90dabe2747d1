//   Limit[order](MultiJoin)  =>  Limit[order](MultiJoin with a hint)
// The hint changes no row. The enumerators minimise total cost, so without it they would never offer the chain of index
// loops that finds ten rows without joining the rest.
#include "rule/registry.h"

namespace optimizer {
namespace {

Rel with_hint(Builder& build, Rel rel, const Limit& limit) {
  if (rel->is<Project>()) return build.with_inputs(rel, {with_hint(build, rel->input(), limit)});
  if (!rel->is<MultiJoin>() || rel->as<MultiJoin>().stops_early) return rel;
  MultiJoin join = rel->as<MultiJoin>();
  if (!limit.order.empty()) {
    if (!rel->columns.contains(limit.order[0].column)) return rel;
    join.wanted_order = {limit.order[0]};
  }
  join.stops_early = true;
  return build.node(std::move(join), rel->inputs);
}

struct HintEarlyStop final : Rule {
  Pattern pattern() const override { return match<Limit>(any_input()); }
  bool check(Rel rel, RuleContext&) const override { return rel->as<Limit>().count != nullptr; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(build.with_inputs(rel, {with_hint(build, rel->input(), rel->as<Limit>())}));
  }
};

const Register<HintEarlyStop> entry({"HintEarlyStop", "join", RuleKind::rewrite,
                                     "Tells a multi-join that only its first rows will be read, and in which order."});

}  // namespace
}  // namespace optimizer
