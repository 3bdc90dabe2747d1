//   Apply(L, Aggregate[f](Filter[k = x](R)))  =>  LeftJoin[k = x](L, Aggregate[f by k](R))
//                                             or  LeftJoin[k = x](L, Aggregate[f by k](SemiJoin[k = x](R, L)))
// A simpler method than UnnestSubquery's, for a KeyedAggregate, in which `x` may be any expression. In the first form f
// sees every key's rows, so it must be infallible. The second reads L twice, so L must give the same rows twice. The
// subquery's projections and filters on the aggregate's result move above the join.
#include "ir/predicate.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/subquery/keyed_aggregate.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// The Apply `rel` as a join with `source`, grouped by the correlation keys. Null if no join of the Apply's kind is
// equivalent.
Rel unnest(RuleContext& context, Rel rel, const KeyedAggregate& subquery, Rel source) {
  Builder& build = context.build;
  const Apply& apply = rel->as<Apply>();
  const bool one_row = subquery.aggregate->as<Aggregate>().keys.empty();
  Aggregate grouped = with_further_keys(subquery.aggregate->as<Aggregate>(), subquery.keys);
  const auto repairs = one_row ? repair_for_no_rows(build, grouped) : Vec<Item>();
  if (!repairs) return nullptr;
  Rel groups = build.node(std::move(grouped), {source});

  const bool is_bare = repairs->empty() && subquery.above.empty() && !apply.on->has(Features::fallible);
  const bool keeps_unmatched = one_row && !(is_bare && rejects_nulls(apply.on, groups->columns));
  if (apply.kind == JoinKind::inner && (keeps_unmatched || !is_bare)) {
    const Rel joined = build.join(keeps_unmatched ? JoinKind::left : JoinKind::inner, subquery.correlation, rel->left(),
                                  context.normalizer.normalize(groups));
    return build.filter(apply.on, wrap(build, subquery.above, build.project(*repairs, joined)));
  }
  // In the remaining cases the join's condition decides which rows match, so the subquery's projections and filters
  // must run below the join.
  groups = wrap(build, subquery.above, groups);
  const bool may_fail = apply.on->has(Features::fallible) || std::ranges::any_of(subquery.above, [](Rel op) {
                          return op->op->features.has(Features::fallible);
                        });
  if (keeps_unmatched || may_fail || groups->outer.intersects(rel->left()->columns)) return nullptr;
  return build.join(apply.kind, build.all_of({subquery.correlation, apply.on}), rel->left(),
                    context.normalizer.normalize(groups));
}

struct UnnestAggregate final : Rule {
  Pattern pattern() const override { return match<Apply>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override { return !rel->right()->has(Features::is_volatile); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel left = rel->left();
    const auto subquery = take_apart_keyed_aggregate(build, rel->right(), left->columns);
    if (!subquery) return;
    const auto add = [&](Rel source) {
      if (const Rel result = unnest(context, rel, *subquery, source)) out.add(result);
    };
    const bool may_fail = subquery->aggregate->op->features.has(Features::fallible);
    if (!may_fail) add(subquery->source);

    if (left->has(Features::is_volatile | Features::unrepeatable)) return;
    const double wanted = context.estimator.groups(left, subquery->correlation->columns & left->columns);
    const auto wants_few_keys = [&] {
      const double all = context.estimator.groups(context.normalizer.normalize(subquery->source), subquery->keys);
      return context.promise().group_reduction * wanted <= all;
    };
    if (!may_fail && !context.is_wanted(wants_few_keys())) return;
    const Copy copy = copy_tree(build, left);
    add(build.join(JoinKind::semi, substitute(build, subquery->correlation, copy.renamed), subquery->source, copy.rel));
  }
};

const Register<UnnestAggregate> unnest_aggregate_rule(
    {"UnnestAggregate", "subquery", RuleKind::exploration,
     "Computes a correlated aggregate once for all keys, or for the wanted ones, and joins it."});

}  // namespace
}  // namespace optimizer
