//   Join[p(a)](Project[a := f(x)](L), R)  =>  Project[a := f(x)](Join[p(f(x))](L, R))
// On the nullable side of an outer join, f must be null when its input is: `coalesce(x, 100)` must be computed below,
// or an unmatched row would get 100. A volatile f stays, as it would run a different number of times. A fallible f
// stays inside a correlated IN or aggregate subquery: once f is outside, a filter on it could be pushed down to rows
// that no outer row asks for.
// An expensive f over a grouping, a LIMIT or the like might run far more often above the join, or far less. The rewrite
// leaves it, and DeferExpensiveProjection offers to pull it where the join returns fewer rows.
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/simplify/block_end.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

bool can_pull(Rel join, std::size_t side, const Item& item) {
  const JoinKind kind = as_any_join(join)->kind;
  const Rel below = join->inputs[side]->input();
  const bool is_read =
      join->op->reads.contains(item.column) || (side == 0 && join->right()->outer.contains(item.column));
  if (item.value->has(Features::is_volatile) || (is_read && !can_inline(item))) return false;
  // A full join can run only on an equality between its two sides, which inlining f could destroy.
  if (is_read && kind == JoinKind::full) return false;
  if (side == 1 && join->is<Apply>() && item.value->has(Features::fallible)) {
    if (!returns_right(kind) || (!below->is<Values>() && below->properties().is_one_row())) return false;
  }
  const bool nullable = kind == JoinKind::full || (kind == JoinKind::left && side == 1);
  if (!nullable) return true;
  // Above the join, f also runs on the null-extended rows. It must give null for them, and must not fail on any
  // argument that comes from outside this input.
  return is_null_when(item.value, below->columns) && !item.value->has(Features::has_subplan) &&
         (item.value->columns.is_subset_of(below->columns) || !item.value->has(Features::fallible));
}

bool is_expensive(RuleContext& context, const Item& item, Rel below) {
  const double limit = context.promise().most_inlined_above_block_operators * context.settings.costs.cpu_operator;
  return (item.value->cost > limit || item.value->has(Features::has_subplan)) && ends_block(below);
}

// Pulls the cheap items or, with `pulls_expensive`, the expensive ones.
template <bool pulls_expensive>
struct PullProjection final : Rule {
  Pattern pattern() const override { return match<Join, Apply>(any_input(), any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    for (const std::size_t side : {0, 1}) {
      const auto* project = rel->inputs[side]->try_as<Project>();
      if (project == nullptr) continue;
      Vec<Item> pulled;
      Vec<Item> kept;
      if (pulls_expensive &&
          !context.is_wanted(context.estimator.rows(rel) < context.estimator.rows(rel->inputs[side])))
        continue;
      for (const Item& item : project->items) {
        const bool is_chosen = is_expensive(context, item, rel->inputs[side]->input()) == pulls_expensive;
        (is_chosen && can_pull(rel, side, item) ? pulled : kept).push_back(item);
      }
      if (pulled.empty()) continue;

      Rel inputs[] = {rel->left(), substitute(build, rel->right(), pulled)};
      inputs[side] = build.project(std::move(kept), rel->inputs[side]->input());
      const JoinMember join = *as_any_join(rel);
      const Rel joined = build.join(join.kind, substitute(build, join.on, pulled), inputs[0], inputs[1]);
      return out.add(side == 0 || returns_right(join.kind) ? build.project(std::move(pulled), joined) : joined);
    }
  }
};

const Register<PullProjection<true>> defer_expensive_projection_rule(
    {"DeferExpensiveProjection", "simplify", RuleKind::exploration,
     "Computes a subquery's expensive outputs only for the rows that a join keeps."});

const Register<PullProjection<false>> pull_project_above_join_rule(
    {"PullProjectAboveJoin", "simplify", RuleKind::rewrite,
     "Computes a join input's expressions after the join, so that joins become neighbours.", Need::essential});

}  // namespace
}  // namespace optimizer
