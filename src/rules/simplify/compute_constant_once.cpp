//   Project[x + f(5)](R)  =>  Project[x + (SELECT f(5))](R),    and likewise in a filter, a join or an aggregate
// Merging a subquery can leave an immutable call with constant arguments. One that may fail is not folded, since no row
// may reach it. If it is expensive it becomes an InitPlan, which runs once, when its value is first needed. The server
// folds those of a scan's filter.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/fields.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

ScalarRef with_initplans(Builder& build, ScalarRef scalar, double least_cost) {
  if (scalar->cost < least_cost || scalar->is(ScalarKind::subquery)) return scalar;
  check_interrupts();
  if (!scalar->is(ScalarKind::call) || !scalar->columns.empty() ||
      scalar->has(Features::is_mutable | Features::returns_set) || scalar->type->is_anonymous_record)
    return map_args(build, scalar, [&](ScalarRef arg) { return with_initplans(build, arg, least_cost); });
  const Item value = build.new_item(scalar, "constant");
  return build.subquery(SubqueryKind::value, scalar->type,
                        build.node(Output{{value.column}}, {build.project({value}, build.one_row())}));
}

struct ComputeConstantOnce final : Rule {
  Pattern pattern() const override { return match<Project, Filter, Join, Aggregate>(); }

  bool check(Rel rel, RuleContext&) const override { return !rel->input()->is<Values>(); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const double expensive = context.settings.costs.expensive_cost();
    if (std::ranges::none_of(rel->op->scalars, [&](ScalarRef scalar) { return scalar->cost >= expensive; }) ||
        expensive == 0)
      return;
    Vec<Item> constants =
        rel->input()->is<Project>() && !rel->is<Join>() ? rel->input()->as<Project>().items : Vec<Item>();
    std::erase_if(constants, [&](const Item& item) {
      return !item.value->is_literal() || column_fields(rel->op->data).contains(item.column);
    });
    out.add(map_scalars(context.build, rel, [&](ScalarRef scalar) {
      const ScalarRef inlined = substitute(context.build, scalar, constants);
      const ScalarRef once = with_initplans(context.build, inlined, expensive);
      return once != inlined ? once : scalar;
    }));
  }
};

const Register<ComputeConstantOnce> compute_constant_once_rule(
    {"ComputeConstantOnce", "simplify", RuleKind::rewrite,
     "Computes an expensive immutable call on constants once, and not for each row."});

}  // namespace
}  // namespace optimizer
