//   A INTERSECT B  =>  Distinct(SemiJoin[a == b](A, B))        A EXCEPT B  =>  Distinct(AntiJoin[a == b](A, B))
// Set operations treat two nulls as equal, so `==` is a plain `=` only if one side is never null. The ALL forms are
// left alone, as they have to count rows. So is an operation without any plain equality: no index could serve that
// join, so it would be no faster than SetOpToAggregate's plan.
#include <algorithm>

#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "rule_api/registry.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

struct SetOpToJoin final : Rule {
  Pattern pattern() const override { return match<SetOp>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const SetKind kind = rel->as<SetOp>().kind;
    return (kind == SetKind::intersect || kind == SetKind::except) && !rel->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto& set = rel->as<SetOp>();
    const ColumnSet not_null = rel->left()->properties().not_null | rel->right()->properties().not_null;
    Vec<ScalarRef> same;
    for (std::size_t i = 0; i < set.columns.size(); ++i)
      same.push_back(
          same_value(build, build.column(set.input_columns[0][i]), build.column(set.input_columns[1][i]), not_null));
    if (contains(same, nullptr) ||
        std::ranges::none_of(same, [](ScalarRef test) { return column_equality(test).has_value(); }))
      return;

    const ScalarRef on = build.all_of(same);
    const Rel joined =
        build.join(set.kind == SetKind::intersect ? JoinKind::semi : JoinKind::anti, on,
                   guard_outputs(build, rel->left(), on->columns), guard_outputs(build, rel->right(), on->columns));
    out.add_unnormalized(build.distinct(set.columns, build.with_inputs(as_arm(build, rel, 0), {joined})));
  }
};

const Register<SetOpToJoin> set_op_to_join_rule(
    {"SetOpToJoin", "setop", RuleKind::exploration,
     "Runs INTERSECT and EXCEPT as a semi or anti join, which can use an index."});

}  // namespace
}  // namespace optimizer
