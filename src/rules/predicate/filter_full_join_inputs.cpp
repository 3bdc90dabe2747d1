//   Filter[coalesce(a, b) = c](FullJoin[a = b](L, R))  =>  Filter[the same](FullJoin[a = b](L[a = c], R[b = c]))
// That is a condition on a column of FULL JOIN ... USING. A row of L with another `a` fails it, matched or not. So does
// the row of R that loses its match, as its `b` equals that `a`. Any comparison with a constant, or IN list, will do if
// it uses the join's operator family and collation. Each key must be null where its side is absent. One pass from the
// root, as nothing in the result shows that the rule has already fired.
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// If the conjunct compares `coalesce(a, b)` with a value under the order of `a = b`, returns that call. Otherwise null.
ScalarRef merged_key(Builder& build, ScalarRef conjunct, ScalarRef equality, const ColumnSet& joined) {
  const Function* test = conjunct->function;
  if (test == nullptr || conjunct->has(Features::is_volatile | Features::fallible | Features::has_subplan) ||
      !(conjunct->is(ScalarKind::comparison) || test->in_list) || test->converts[0] || test->converts[1] ||
      test->family != equality->function->family || test->collation != equality->function->collation)
    return nullptr;
  const ScalarRef a = equality->args[0];
  const ScalarRef b = equality->args[1];
  for (const std::size_t operand : {0, 1}) {
    const ScalarRef key = conjunct->args[operand];
    if (conjunct->args[1 - operand]->columns.intersects(joined) || !key->is(ScalarKind::call) || key->args.size() != 2)
      continue;
    if (a->type->id == b->type->id &&
        (key == build.builtin(Builtin::coalesce, {a, b}) || key == build.builtin(Builtin::coalesce, {b, a})))
      return key;
  }
  return nullptr;
}

// Adds the derived filters throughout `rel`, whose rows will be tested by `above`.
Rel derive(Builder& build, Rel rel, ScalarRef above) {
  if (!rel->has(Features::has_outer_join)) return rel;
  check_interrupts();
  const ScalarRef none = build.boolean(true);
  const auto* join = rel->try_as<Join>();
  if (join == nullptr || join->kind != JoinKind::full) {
    ScalarRef below = rel->is<Filter>() ? rel->as<Filter>().predicate : none;
    if (rel->is<Project>()) {
      const Split passing = split_conjuncts(above, [&](ScalarRef c) { return can_filter_below(build, rel, c); });
      below = restate_for_input(build, rel, 0, build.all_of(passing.chosen));
    }
    return map_inputs(build, rel, [&](Rel input) { return derive(build, input, below); });
  }

  Vec<ScalarRef> filters[2];
  for (const ScalarRef equality : conjuncts(join->on)) {
    const auto sides = hash_key(equality, rel->left()->columns, rel->right()->columns);
    if (!sides || equality->function->comparison != Comparison::equal ||
        equality->has(Features::fallible | Features::is_mutable))
      continue;
    if (!is_null_when(sides->left, rel->left()->columns) || !is_null_when(sides->right, rel->right()->columns))
      continue;
    for (const ScalarRef conjunct : conjuncts(above)) {
      const ScalarRef key = merged_key(build, conjunct, equality, rel->columns);
      if (key == nullptr) continue;
      filters[0].push_back(replace(build, conjunct, key, sides->left));
      filters[1].push_back(replace(build, conjunct, key, sides->right));
    }
  }
  Rel inputs[] = {rel->left(), rel->right()};
  for (const std::size_t side : {0, 1}) {
    // The stock planner carries an equality into any subquery, and so locks only its rows under FOR UPDATE.
    std::erase_if(filters[side], [&](ScalarRef test) {
      return equated_columns(test, inputs[side]->columns).empty() ? !may_add_filter(build, inputs[side], test->columns)
                                                                  : needs_guard(build, inputs[side], test->columns);
    });
    const ScalarRef filter = build.all_of(filters[side]);
    inputs[side] = build.filter(filter, derive(build, inputs[side], filter));
  }
  return build.with_inputs(rel, inputs);
}

struct FilterFullJoinInputs final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    out.add(derive(context.build, rel, context.build.boolean(true)));
  }
};

const Register<FilterFullJoinInputs> filter_full_join_inputs_rule(
    {"FilterFullJoinInputs", "predicate", RuleKind::rewrite,
     "Carries a condition on a column of FULL JOIN ... USING into both inputs.", Need::essential});

}  // namespace
}  // namespace optimizer
