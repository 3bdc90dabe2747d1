// The only way to run an Apply, or a join without an equality. It cannot run a full join.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementNestedLoop final : Rule {
  Pattern pattern() const override { return match<Join, Apply>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override { return as_any_join(rel)->kind != JoinKind::full; }
  void transform(Rel, RuleContext&, Results& out) const override { out.implement(Algorithm::nested_loop); }
};

const Register<ImplementNestedLoop> implement_nested_loop_rule(
    {"ImplementNestedLoop", "implement", RuleKind::implementation,
     "Runs a join as a nested loop, with its inner side stored, memoized or neither.", Need::required, 7});

}  // namespace
}  // namespace optimizer
