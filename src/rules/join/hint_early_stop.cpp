//   Limit[order](MultiJoin)  =>  Limit[order](MultiJoin with a hint)
// The hint changes no row. The enumerators minimise total cost, so without it they would never offer the chain of index
// loops that finds ten rows without joining the rest.
#include "rule_api/registry.h"
#include "rules/join/join_hint.h"

namespace optimizer {
namespace {

struct HintEarlyStop final : Rule {
  Pattern pattern() const override { return match<Limit>(any_input()); }
  bool check(Rel rel, RuleContext&) const override { return rel->as<Limit>().count != nullptr; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(build.with_inputs(rel, {with_join_hint(build, rel->input(), rel->as<Limit>().order, true)}));
  }
};

const Register<HintEarlyStop> hint_early_stop_rule(
    {"HintEarlyStop", "join", RuleKind::rewrite,
     "Tells a multi-join that only its first rows will be read, and in which order."});

}  // namespace
}  // namespace optimizer
