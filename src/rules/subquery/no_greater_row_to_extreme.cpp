//   AntiJoin[a.k = b.k AND b.y > a.y](T a, T b)
//     =>  InnerJoin[a.k = b.k AND a.y = m](T a, Aggregate[m := max(y) by k](T b))
// Each row of `a` must be among `b`, so that its group exists and its y cannot exceed m. Neither k nor y may be null,
// as such a row is exceeded by none. Why: the few groups can then look up `a` by an index.
#include "algebra/alignment.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/promise.h"
#include "rules/subquery/extreme_test.h"

namespace optimizer {
namespace {

struct NoGreaterRowToExtreme final : Rule {
  Pattern pattern() const override { return match<Join>(match<Scan>(), match<Scan>()); }

  bool check(Rel rel, RuleContext&) const override {
    return rel->as<Join>().kind == JoinKind::anti && !rel->has(Features::is_volatile);
  }

  bool is_promising(Rel rel, RuleContext& context) const override { return is_worth_replanning(context, rel->right()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef on = rel->as<Join>().on;
    const Rel left = rel->left();
    const auto found = as_extreme_test(on, rel->right()->columns);
    if (!found || (found->comparison != Comparison::greater && found->comparison != Comparison::less)) return;
    if (!(on->columns & left->columns).is_subset_of(left->properties().not_null) ||
        !align_self_correlation(build, gather_block(build, rel->right(), Reach::inner_joins),
                                gather_block(build, left, Reach::inner_joins), on))
      return;

    Aggregate extremes{found->keys.list()};
    const ScalarRef extreme = add_extreme(build, extremes, found->column, found->comparison == Comparison::greater);
    const ScalarRef is_extreme_row =
        extreme == nullptr ? nullptr : build.equate((found->test->columns & left->columns).first(), extreme->column);
    if (is_extreme_row != nullptr)
      out.add(build.join(JoinKind::inner, replace(build, on, found->test, is_extreme_row), left,
                         build.node(std::move(extremes), {rel->right()})));
  }
};

const Register<NoGreaterRowToExtreme> no_greater_row_to_extreme_rule(
    {"NoGreaterRowToExtreme", "subquery", RuleKind::exploration,
     "Turns a test that no row of the same group is greater, or less, into a join with each group's MAX or MIN."});

}  // namespace
}  // namespace optimizer
