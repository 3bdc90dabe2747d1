//   Join[f(x) = a AND f(x) = b](L, R)  =>  Join[f(x) = a AND a = b](L, R)
// `a` is a column or a constant. Both equalities must use one operator family and collation, and nothing may be
// volatile. Why: the join graph finds implied equalities only among columns, and `a = b` may be a join or an index
// condition of its own.
#include "ir/predicate.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

bool is_computed(ScalarRef value) {
  return value->is(ScalarKind::relabel) ? is_computed(value->args[0])
                                        : !value->columns.empty() && !value->is(ScalarKind::column);
}

bool is_transitive(ScalarRef conjunct) {
  return has_merge_order(conjunct) && conjunct->function->merge_operator == 0 &&
         !conjunct->has(Features::is_volatile | Features::has_subplan) &&
         std::ranges::any_of(conjunct->args, is_computed);
}

// The equality `second` with the expression that it shares with `first` replaced. Null if there is none, or no gain.
ScalarRef through(Builder& build, ScalarRef first, ScalarRef second) {
  const std::size_t side = is_computed(first->args[0]) ? 0 : 1;
  const ScalarRef shared = first->args[side];
  const ScalarRef simple = first->args[1 - side];
  if (is_computed(simple) || !contains(second->args, shared) || first->function->family != second->function->family)
    return nullptr;
  const ScalarRef other = second->args[second->args[0] == shared ? 1 : 0];
  // An equality with a constant stays, as it is the one that filters a table.
  if (other->columns.empty() || other == simple || other == shared) return nullptr;
  return build.catalog().compare(build, Comparison::equal, other, simple);
}

struct EquateThroughExpression final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return rel->as<Join>().kind == JoinKind::inner &&
           std::ranges::count_if(conjuncts(rel->as<Join>().on), is_transitive) > 1;
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<ScalarRef> on = to_vec(conjuncts(rel->as<Join>().on));
    for (const ScalarRef first : conjuncts(rel->as<Join>().on)) {
      for (ScalarRef& second : on) {
        const bool are_pair = first != second && is_transitive(first) && is_transitive(second);
        if (const ScalarRef direct = are_pair ? through(build, first, second) : nullptr) {
          second = direct;
          return out.add(build.join(JoinKind::inner, build.all_of(on), rel->left(), rel->right()));
        }
      }
    }
  }
};

const Register<EquateThroughExpression> equate_through_expression_rule(
    {"EquateThroughExpression", "predicate", RuleKind::rewrite,
     "Equates two values directly where both are equal to one expression."});

}  // namespace
}  // namespace optimizer
