//   SemiApply[p](L, Sort(R))  =>  SemiApply[p](L, R),    and likewise for DISTINCT and for LIMIT 1
// A LIMIT matters if p reads its rows, or if it may be zero or has an OFFSET. A DISTINCT matters if p can tell equal
// values apart. Why: these operators would keep a correlated filter below them from being pulled up into the join.
#include "ir/push_down.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SimplifyExistenceTest final : Rule {
  Pattern pattern() const override {
    return match<Join, Apply>(any_input(), match<Sort, Limit, Aggregate>(any_input()));
  }
  bool check(Rel rel, RuleContext& context) const override {
    const JoinMember join = *as_any_join(rel);
    const Rel right = rel->right();
    if (returns_right(join.kind) || right->has(Features::is_volatile)) return false;
    if (right->is<Sort>()) return true;
    if (!rel->is<Apply>()) return false;
    if (const auto* limit = right->try_as<Limit>()) {
      return integer_value(limit->count).value_or(0) > 0 && limit->offset == nullptr &&
             !join.on->columns.intersects(right->columns);
    }
    const auto& aggregate = right->as<Aggregate>();
    return aggregate.is_plain() && aggregate.calls.empty() && !aggregate.keys.empty() &&
           respects_equality(context.build, join.on, right->columns);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const JoinMember join = *as_any_join(rel);
    out.add(build.join(join.kind, join.on, rel->left(), rel->right()->input()));
  }
};

const Register<SimplifyExistenceTest> simplify_existence_test_rule(
    {"SimplifyExistenceTest", "subquery", RuleKind::rewrite,
     "Strips the sorting, DISTINCT and LIMIT that cannot matter to a semi or anti join."});

}  // namespace
}  // namespace optimizer
