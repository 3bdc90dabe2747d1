//   Filter[p OR q](R)  =>  Filter[p](R) UNION ALL Filter[q AND p IS NOT TRUE](R)
// The second arm leaves out the first one's rows, so no key is needed and duplicates survive. R is read once for each
// arm, so it must give the same rows each time. A fallible OR is left alone, as p may be the guard of q.
#include <algorithm>

#include "ir/guards.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

constexpr std::size_t most_arms = 4;  // Each arm is one more copy of R to plan and to run.

// An arm is worth a query of its own if an index can serve one of its conjuncts, or if it can become a semi join.
bool is_worth_a_query(ScalarRef arm, Span<Rel> inputs) {
  return std::ranges::any_of(conjuncts(arm), [&](ScalarRef conjunct) {
    if (conjunct->is(ScalarKind::subquery)) return conjunct->has(Features::has_subplan);
    return std::ranges::any_of(
        inputs, [&](Rel input) { return input->is<Scan>() && input->as<Scan>().may_search_by(conjunct); });
  });
}

struct OrToUnion final : Rule {
  Pattern pattern() const override { return match<Filter, Join, MultiJoin>(); }
  bool check(Rel rel, RuleContext&) const override {
    const auto has_or = [](ScalarRef predicate) {
      return std::ranges::any_of(conjuncts(predicate),
                                 [](ScalarRef conjunct) { return conjunct->is(ScalarKind::or_of); });
    };
    // A Join with another join below it was made from a MultiJoin, on which this rule has already been tried.
    return std::ranges::any_of(rel->op->scalars, has_or) && !rel->has(Features::is_volatile | Features::unrepeatable) &&
           !(rel->is<Join>() && (is_flattenable(rel->left()) || is_flattenable(rel->right())));
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const bool plain_filter = rel->is<Filter>() && !is_flattenable(rel);
    FlatJoin flat = flatten_or_wrap(build, plain_filter ? rel->input() : rel);
    if (plain_filter) append(flat.where, conjuncts(rel->as<Filter>().predicate));
    const auto splits = [&](ScalarRef predicate) {
      return predicate->is(ScalarKind::or_of) && predicate->args.size() <= most_arms &&
             !predicate->has(Features::fallible) &&
             std::ranges::all_of(
                 predicate->args,
                 [&](ScalarRef arm) { return context.is_wanted(is_worth_a_query(arm, flat.inputs)); }) &&
             !needs_guard(build, rel, predicate->columns);
    };
    // With two such ORs, each arm would split again.
    if (std::ranges::count_if(flat.where, splits) != 1) return;
    Vec<ScalarRef> arms = to_vec((*std::ranges::find_if(flat.where, splits))->args);
    std::erase_if(flat.where, splits);
    // Later arms repeat the earlier ones' tests, so the arms with a subquery, which are expensive, go last.
    std::ranges::stable_sort(arms, {}, [](ScalarRef arm) { return arm->has(Features::has_subplan); });

    Vec<Rel> inputs;
    for (const ScalarRef arm : arms) {
      inputs.push_back(build.filter(arm, unflatten(build, flat)));
      flat.where.push_back(is_not_true(build, arm));
    }
    out.add_unnormalized(unite(build, rel->columns, inputs));
  }
};

const Register<OrToUnion> or_to_union_rule(
    {"OrToUnion", "predicate", RuleKind::exploration,
     "Runs each arm of an OR across tables or subqueries as a query of its own, with its own index."});

}  // namespace
}  // namespace optimizer
