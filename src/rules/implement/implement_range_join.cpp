// A range join needs two opposite inequalities between the two sides, such as those of BETWEEN, && or OVERLAPS. The
// condition must not be volatile, as it is tested on fewer pairs. Each operand is evaluated for every row of its side,
// so an error in it must be one that the executor can put off until the condition reaches that row.
#include "physical/operators/range_join.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementRangeJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    const ScalarRef on = rel->as<Join>().on;
    return find_range_condition(context.build, conjuncts(on), rel->left()->columns, rel->right()->columns).has_value();
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<RangeJoin>(&JoinArguments::of(rel)));
  }
};

const Register<ImplementRangeJoin> implement_range_join_rule(
    {"ImplementRangeJoin", "implement", RuleKind::implementation,
     "Joins points with ranges, or ranges that overlap, by indexing one input in memory.", Need::essential, 9});

}  // namespace
}  // namespace optimizer
