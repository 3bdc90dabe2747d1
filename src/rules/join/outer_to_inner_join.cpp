//   Filter[R.x > 0](LeftJoin(L, R))  =>  Filter[R.x > 0](InnerJoin(L, R))
// The predicate must reject nulls: it cannot be true when all of R is null. `IS DISTINCT FROM` and `coalesce` do not
// qualify. The predicate may be the condition of a join further up, for an input whose unmatched rows that join drops.
// A full join becomes a left or an inner join. A left join `ON true` to an input that always has a row, such as an
// aggregate, has no unmatched rows at all.
//
// `HAVING count(R.x) > 0` rejects nulls too, if every aggregate skips the unmatched rows: those then only make groups
// that look empty, and it drops these.
#include <algorithm>

#include "algebra/aggregate_call.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// Given a predicate that is tested above `rel`, simplifies each outer join whose null-extended rows it rejects.
Rel strengthen(Builder& build, Rel rel, ScalarRef predicate) {
  if (!rel->has(Features::has_outer_join) || !predicate->columns.intersects(rel->columns)) return rel;
  check_interrupts();
  if (rel->is<Filter>() || rel->is<Project>())
    return build.with_inputs(rel, {strengthen(build, rel->input(), predicate)});
  const auto join = as_any_join(rel);
  if (!join) return rel;
  Rel left = rel->left();
  Rel right = rel->right();
  const bool pads_left = join->kind == JoinKind::full && !rejects_nulls(predicate, left->columns);
  const bool pads_right =
      (join->kind == JoinKind::full || join->kind == JoinKind::left) && !rejects_nulls(predicate, right->columns);
  if (!pads_left) left = strengthen(build, left, predicate);
  if (!pads_right && returns_right(join->kind)) right = strengthen(build, right, predicate);

  JoinKind kind = join->kind;
  if (returns_right(kind) && !(pads_left && pads_right))
    kind = pads_left || pads_right ? JoinKind::left : JoinKind::inner;
  if (kind == join->kind) return build.with_inputs(rel, {left, right});
  return pads_left ? build.join(kind, join->on, right, left) : build.join(kind, join->on, left, right);
}

// A predicate that the input rows of a grouping may as well pass, given its HAVING. TRUE if none is known.
ScalarRef implied_by_having(Builder& build, const Aggregate& grouping, ScalarRef having) {
  if (!grouping.is_plain() || grouping.calls.empty()) return build.boolean(true);
  Vec<ScalarRef> counted;
  Vec<Item> of_no_rows;
  for (const auto& [column, call] : grouping.calls) {
    const Measure measure = as_measure(build, call);
    const bool counts = call->function->aggregate.name == AggregateName::count;
    if ((measure.argument == nullptr && !counts) || call->has(Features::is_volatile)) return build.boolean(true);
    counted.push_back(build.is_not_null(call->args[0]));
    of_no_rows.push_back({column, counts ? build.bigint(0) : build.null(call->type)});
  }
  const bool rejects_empty_group = std::ranges::any_of(conjuncts(having), [&](ScalarRef conjunct) {
    if (conjunct->has(Features::fallible | Features::has_subquery)) return false;
    const ScalarRef result = substitute(build, conjunct, of_no_rows);
    return result->is(ScalarKind::false_value) || result->is(ScalarKind::null_value);
  });
  return rejects_empty_group ? build.any_of(counted) : build.boolean(true);
}

Rel strengthen_filter_input(Builder& build, Rel input, ScalarRef predicate) {
  if (!input->is<Aggregate>()) return strengthen(build, input, predicate);
  const ScalarRef implied = implied_by_having(build, input->as<Aggregate>(), predicate);
  return build.with_inputs(input, {strengthen(build, input->input(), implied)});
}

struct OuterToInnerJoin final : Rule {
  Pattern pattern() const override { return match<Filter, Join, Apply>(); }
  bool check(Rel rel, RuleContext&) const override { return rel->has(Features::has_outer_join); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    if (rel->is<Filter>())
      return out.add(
          build.with_inputs(rel, {strengthen_filter_input(build, rel->input(), rel->as<Filter>().predicate)}));
    const JoinMember join = *as_any_join(rel);
    if (join.kind == JoinKind::full) return;
    // An inner join may run its right input first. One with effects must not run unless there is a left row.
    if (join.kind == JoinKind::left && join.on->is(ScalarKind::true_value) &&
        rel->right()->properties().min_rows >= 1 && !rel->right()->has(Features::has_effects))
      return out.add(build.join(JoinKind::inner, join.on, rel->left(), rel->right()));
    const bool drops_left = join.kind == JoinKind::inner || join.kind == JoinKind::semi;
    const Rel left = drops_left ? strengthen(build, rel->left(), join.on) : rel->left();
    out.add(build.with_inputs(rel, {left, strengthen(build, rel->right(), join.on)}));
  }
};

const Register<OuterToInnerJoin> outer_to_inner_join_rule(
    {"OuterToInnerJoin", "join", RuleKind::rewrite,
     "Makes an outer join inner when a predicate above it rejects its unmatched rows.", Need::essential});

}  // namespace
}  // namespace optimizer
