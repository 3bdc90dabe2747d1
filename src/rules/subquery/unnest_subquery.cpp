//   Apply[p](L, R(x))  =>  Join[p AND x == x'](L, R for each distinct x' of L)
// unnester.h says how, and what must stay an Apply. An L that might give other rows when read again is stored as a CTE.
// For an inner Apply, the projections and filters at the top of the subquery move above the join, and an aggregate
// without keys needs no second copy of the outer values: L itself is left-joined to the groups.
#include "ir/properties.h"
#include "rule_api/registry.h"
#include "rules/cte/sharing.h"
#include "rules/subquery/keyed_aggregate.h"
#include "rules/subquery/unnester.h"

namespace optimizer {
namespace {

// The Apply of `left` and `right` as a join. Null if the subquery cannot be unnested for this domain.
Rel unnest(RuleContext& context, const Apply& apply, Rel left, Rel right, Domain domain) {
  Builder& build = context.build;
  const Vec<Rel> above = apply.kind == JoinKind::inner ? peel(right) : Vec<Rel>();
  while (right->is<Sort>()) right = right->input();  // No join promises to keep this order.

  std::optional<Aggregate> one_row;
  std::optional<Vec<Item>> repairs;
  if (apply.kind == JoinKind::inner && right->is<Aggregate>() && right->properties().is_one_row() &&
      right->as<Aggregate>().keys.empty() && !right->op->reads.intersects(left->columns)) {
    one_row = right->as<Aggregate>();
    repairs = repair_for_no_rows(build, *one_row);
    if (!repairs) one_row.reset();
  }
  if (one_row && right->op->features.has(Features::fallible)) {
    if (domain == Domain::all_keys) return nullptr;
    domain = Domain::only_wanted_keys;
  }
  auto unnested = unnest_subquery(build, left, one_row ? right->input() : right, domain);
  if (!unnested) return nullptr;
  if (one_row) unnested->rel = unnested->grouped(build, *one_row);
  const ScalarRef own_rows = unnested->matches(build, left, unnested->outer);
  if (own_rows == nullptr) return nullptr;

  const Rel rows = context.normalizer.normalize(unnested->rel);
  if (!one_row && above.empty()) return build.join(apply.kind, build.all_of({own_rows, apply.on}), left, rows);
  const Rel joined = build.join(one_row ? JoinKind::left : JoinKind::inner, own_rows, left, rows);
  return build.filter(apply.on, wrap(build, above, build.project(repairs.value_or(Vec<Item>()), joined)));
}

// Whether UnnestAggregate handles this Apply, so that this rule need not.
bool is_handled_by_unnest_aggregate(Builder& build, Rel rel) {
  const auto keyed = take_apart_keyed_aggregate(build, rel->right(), rel->left()->columns);
  if (!keyed) return false;
  Aggregate aggregate = keyed->aggregate->as<Aggregate>();
  return rel->as<Apply>().kind == JoinKind::inner &&
         (!aggregate.keys.empty() || repair_for_no_rows(build, aggregate)) &&
         !(keyed->aggregate->has(Features::fallible) && rel->left()->has(Features::unrepeatable));
}

struct UnnestSubquery final : Rule {
  Pattern pattern() const override { return match<Apply>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext& context) const override {
    return !rel->right()->has(Features::is_volatile) && reads_stored_rows(rel->right()) &&
           !is_handled_by_unnest_aggregate(context.build, rel);
  }

  bool is_promising(Rel rel, RuleContext& context) const override {
    return is_worth_unnesting(context, rel->left(), rel->right());
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const Apply& apply = rel->as<Apply>();
    const Rel left = rel->left();
    const Rel for_all = unnest(context, apply, left, rel->right(), Domain::all_keys);
    if (for_all != nullptr) out.add(for_all);
    if (left->has(Features::is_volatile)) return;

    if (!left->has(Features::unrepeatable)) {
      if (const Rel for_wanted = unnest(context, apply, left, rel->right(), Domain::wanted_keys)) out.add(for_wanted);
    } else if (left->outer.empty()) {
      const SharedRows stored(context, left, "outer_rows");
      if (const Rel for_wanted = unnest(context, apply, stored.read_as_original(), rel->right(), Domain::wanted_keys))
        out.add(stored.around(for_wanted));
    }
  }
};

const Register<UnnestSubquery> unnest_subquery_rule(
    {"UnnestSubquery", "subquery", RuleKind::exploration,
     "Computes any correlated subquery or LATERAL for all outer rows at once, and joins it."});

}  // namespace
}  // namespace optimizer
