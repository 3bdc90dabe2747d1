//   Join[a IS NOT DISTINCT FROM b](L, R)  =>  Join[ARRAY[a] = ARRAY[b]](L, R),    or `a = b` if one is never null
// Array equality takes two nulls as equal. `a = b OR (a IS NULL AND b IS NULL)` is converted too: it differs only in
// giving null instead of false, which a join treats alike. The rewrite leaves that OR alone if an index can serve it,
// and HashIndexedNullSafeEquality offers the hashed form as an alternative.
#include <algorithm>

#include "ir/predicate.h"
#include "ir/properties.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

ScalarRef bare(ScalarRef value) { return value->is(ScalarKind::relabel) ? bare(value->args[0]) : value; }

// Whether an index of a table anywhere within `rel` may serve the predicate.
bool may_reach_index(Rel rel, ScalarRef predicate) {
  check_interrupts();
  if (!predicate->columns.intersects(rel->columns)) return false;
  if (const auto* scan = rel->try_as<Scan>()) return scan->may_search_by(predicate);
  return std::ranges::any_of(rel->inputs, [&](Rel input) { return may_reach_index(input, predicate); });
}

// If the predicate is a null-safe equality in either spelling, returns the comparison inside it, whose arguments are
// the two values. Otherwise null.
ScalarRef null_safe_test(Builder& build, ScalarRef predicate) {
  if (predicate->is(ScalarKind::not_of)) {
    const ScalarRef test = predicate->args[0];
    return test->function != nullptr && test->function->is_distinct_test ? test : nullptr;
  }
  if (!predicate->is(ScalarKind::or_of) || predicate->args.size() != 2) return nullptr;

  for (const std::size_t arm : {0, 1}) {
    const ScalarRef test = predicate->args[arm];
    const Span<ScalarRef> nulls = conjuncts(predicate->args[1 - arm]);
    const auto is_tested = [&](ScalarRef operand) { return contains(nulls, build.is_null(bare(operand))); };
    if (column_equality(test) && nulls.size() == 2 && std::ranges::all_of(test->args, is_tested)) return test;
  }
  return nullptr;
}

template <bool spares_indexed>
struct HashNullSafeEquality final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const ScalarRef on = rel->as<Join>().on;
    return rel->as<Join>().kind != JoinKind::full && !on->has(Features::is_volatile) &&
           std::ranges::any_of(conjuncts(on),
                               [](ScalarRef c) { return c->is(ScalarKind::not_of) || c->is(ScalarKind::or_of); });
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ColumnSet& left = rel->left()->columns;
    const ColumnSet& right = rel->right()->columns;
    Vec<ScalarRef> on = to_vec(conjuncts(rel->as<Join>().on));
    for (ScalarRef& conjunct : on) {
      const ScalarRef test = null_safe_test(build, conjunct);
      if (test == nullptr || test->has(Features::fallible)) continue;
      const auto is_indexed = [&](Rel input) { return may_reach_index(input, conjunct); };
      if (spares_indexed && conjunct->is(ScalarKind::or_of) && std::ranges::any_of(rel->inputs, is_indexed)) continue;
      const ScalarRef same = same_value(build, test->args[0], test->args[1],
                                        rel->left()->properties().not_null | rel->right()->properties().not_null);
      if (same != nullptr && hash_key(same, left, right)) conjunct = same;
    }
    if (Span<ScalarRef>(on) != conjuncts(rel->as<Join>().on))
      out.add(build.join(rel->as<Join>().kind, build.all_of(on), rel->left(), rel->right()));
  }
};

const Register<HashNullSafeEquality<false>> hash_indexed_null_safe_equality_rule(
    {"HashIndexedNullSafeEquality", "predicate", RuleKind::exploration,
     "Lets a join on `a = b OR (a IS NULL AND b IS NULL)` be hashed where an index could serve it too."});

const Register<HashNullSafeEquality<true>> hash_null_safe_equality_rule(
    {"HashNullSafeEquality", "predicate", RuleKind::rewrite,
     "Lets a join on IS NOT DISTINCT FROM, or its spelling with OR, be hashed."});

}  // namespace
}  // namespace optimizer
