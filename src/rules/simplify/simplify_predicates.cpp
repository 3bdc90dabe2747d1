//   Filter[a IS NOT NULL AND p](R)  =>  Filter[p](R)    where a cannot be null in R
// A row passes only if the predicate is true, so through ANDs and ORs a null may be read as false. An IS NOT NULL
// on a table's column is dropped only at its scan: a join may imply it, but a partial index may need it.
#include "base/function_ref.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

ScalarRef simplify(Builder& build, ScalarRef predicate, FunctionRef<bool(ScalarRef)> is_decided) {
  switch (predicate->kind) {
    case ScalarKind::null_value: return build.boolean(false);
    case ScalarKind::is_null:
    case ScalarKind::is_not_null:
      return is_decided(predicate) ? build.boolean(predicate->is(ScalarKind::is_not_null)) : predicate;
    case ScalarKind::and_of:
    case ScalarKind::or_of: {
      return map_args(build, predicate, [&](ScalarRef arg) { return simplify(build, arg, is_decided); });
    }
    default: return predicate;
  }
}

// Whether the column comes from a scan below the root of `rel`.
bool is_above_its_scan(Rel rel, ColumnId column) {
  check_interrupts();
  return std::ranges::any_of(rel->inputs, [&](Rel input) {
    return input->columns.contains(column) && (input->is<Scan>() || is_above_its_scan(input, column));
  });
}

// No part of a full join's condition reaches a scan, and the join cannot run with one that is neither an equality nor a
// constant.
Rel with_simpler_condition(Builder& build, Rel join) {
  const auto is_decided = [&](ScalarRef test) {
    return is_never_null(test->args[0], join->left()->properties().not_null | join->right()->properties().not_null) &&
           test->args[0]->is(ScalarKind::column);
  };
  return build.node(Join{JoinKind::full, simplify(build, join->as<Join>().on, is_decided)}, join->inputs);
}

struct SimplifyPredicates final : Rule {
  Pattern pattern() const override { return match<Filter, Join>(); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->is<Filter>() || rel->as<Join>().kind == JoinKind::full;
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    if (rel->is<Join>()) return out.add(with_simpler_condition(build, rel));
    const auto is_decided = [&](ScalarRef test) {
      const ScalarRef value = test->args[0];
      if (!value->is(ScalarKind::column) || !rel->input()->properties().not_null.contains(value->column)) return false;
      return test->is(ScalarKind::is_null) || !contains(conjuncts(rel->as<Filter>().predicate), test) ||
             !is_above_its_scan(rel->input(), value->column);
    };
    const ScalarRef simpler = simplify(build, rel->as<Filter>().predicate, is_decided);
    if (simpler != rel->as<Filter>().predicate) out.add(build.filter(simpler, rel->input()));
  }
};

const Register<SimplifyPredicates> simplify_predicates_rule(
    {"SimplifyPredicates", "simplify", RuleKind::rewrite,
     "Removes null tests that constraints decide, and reads a null condition as false."});

}  // namespace
}  // namespace optimizer
