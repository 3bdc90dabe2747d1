//   Filter[a IS NOT NULL AND p](R)  =>  Filter[p](R)    where a cannot be null in R
// A row passes only if the predicate is true, so through ANDs and ORs a null may be read as false.
#include "base/function_ref.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

ScalarRef simplify(Builder& build, ScalarRef predicate, FunctionRef<bool(ScalarRef)> has_value) {
  switch (predicate->kind) {
    case ScalarKind::null_value: return build.boolean(false);
    case ScalarKind::is_null:
    case ScalarKind::is_not_null:
      return has_value(predicate->args[0]) ? build.boolean(predicate->is(ScalarKind::is_not_null)) : predicate;
    case ScalarKind::and_of:
    case ScalarKind::or_of: {
      return map_args(build, predicate, [&](ScalarRef arg) { return simplify(build, arg, has_value); });
    }
    default: return predicate;
  }
}

struct SimplifyPredicates final : Rule {
  Pattern pattern() const override { return match<Filter>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto has_value = [&](ScalarRef value) {
      return value->is(ScalarKind::column) && rel->input()->properties().not_null.contains(value->column);
    };
    const ScalarRef simpler = simplify(build, rel->as<Filter>().predicate, has_value);
    if (simpler != rel->as<Filter>().predicate) out.add(build.filter(simpler, rel->input()));
  }
};

const Register<SimplifyPredicates> simplify_predicates_rule(
    {"SimplifyPredicates", "simplify", RuleKind::rewrite,
     "Removes null tests that constraints decide, and reads a null condition as false."});

}  // namespace
}  // namespace optimizer
