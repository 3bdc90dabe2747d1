// A nested loop is the only way to run an Apply, an IndexApply, or a join without an equality. It cannot run a full
// join.
#include "physical/operators/nested_loop.h"
#include "physical/operators/parameterised_loop.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementNestedLoop final : Rule {
  Pattern pattern() const override { return match<Join, Apply, IndexApply>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override { return as_any_join(rel)->kind != JoinKind::full; }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    const JoinArguments& join = JoinArguments::of(rel);
    if (join.correlation == Correlation::none) return out.implement(make<NestedLoop>(&join));
    out.implement(make<ParameterisedLoop>(&join));
  }
};

const Register<ImplementNestedLoop> implement_nested_loop_rule(
    {"ImplementNestedLoop", "implement", RuleKind::implementation,
     "Runs a join as a nested loop, with its inner side stored, memoized or neither.", Need::required, 7});

}  // namespace
}  // namespace optimizer
