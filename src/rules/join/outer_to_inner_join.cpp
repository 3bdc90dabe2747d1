//   Filter[R.x > 0](LeftJoin(L, R))  =>  Filter[R.x > 0](InnerJoin(L, R))
// The predicate must reject nulls: it cannot be true when all of R is null. `IS DISTINCT FROM` and `coalesce` do not
// qualify. The predicate may be the condition of a join further up, for an input whose unmatched rows that join drops.
// A full join becomes a left or an inner join. A left join `ON true` to an input that always has a row, such as an
// aggregate, has no unmatched rows at all.
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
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

struct OuterToInnerJoin final : Rule {
  Pattern pattern() const override { return match<Filter, Join, Apply>(); }
  bool check(Rel rel, RuleContext&) const override { return rel->has(Features::has_outer_join); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    if (rel->is<Filter>())
      return out.add(build.with_inputs(rel, {strengthen(build, rel->input(), rel->as<Filter>().predicate)}));
    const JoinMember join = *as_any_join(rel);
    if (join.kind == JoinKind::full) return;
    // An inner join may run its right input first. One with effects must not run unless there is a left row.
    if (join.kind == JoinKind::left && join.on->is(ScalarKind::true_value) &&
        rel->right()->properties().min_rows >= 1 &&
        !rel->right()->has(Features::is_volatile | Features::drives_effects))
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
