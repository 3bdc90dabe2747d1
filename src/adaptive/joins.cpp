#include "adaptive/joins.h"

#include "adaptive/assembly.h"
#include "base/function_ref.h"
#include "base/interrupt.h"
#include "hints/outline.h"
#include "ir/properties.h"
#include "join_graph/flatten.h"
#include "join_order/lookup.h"
#include "physical/operators/adaptive_join.h"

namespace optimizer::adaptive {
namespace {

// Replaces the scan of `leaf` in the plan. Null unless the plan reads it exactly once, from its first row to its last.
const PhysicalPlan* with_leaf_replaced(const PhysicalPlan& plan, Rel leaf,
                                       FunctionRef<const PhysicalPlan*(const PhysicalPlan&)> replace) {
  check_interrupts();
  if (plan.rel == leaf && !plan.is_enforcer()) return replace(plan);
  Vec<const PhysicalPlan*> inputs = to_vec(plan.inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    // The other inputs of a With may read its first input again.
    if (plan.step.inputs[i].mode == InputUse::repeated || (plan.rel->is<With>() && i == 0)) continue;
    inputs[i] = with_leaf_replaced(plan.input(i), leaf, replace);
    if (inputs[i] != nullptr) return with_inputs(plan, inputs);
    inputs[i] = plan.inputs[i];
  }
  return nullptr;
}

bool has_join(const PhysicalPlan& plan) {
  return has_operator(plan, [](const PhysicalPlan& part) { return as_any_join(part.rel).has_value(); });
}

// One join of the best plan, and the input whose rows are to be counted.
class Adaptation {
 public:
  Adaptation(cascades::Search& search, const PhysicalPlan& join, std::size_t side, double runs)
      : search_(search),
        costs_(search.context.settings.costs),
        join_(join),
        outer_(join.input(side)),
        side_(side),
        runs_(runs) {}

  // Gives a loop a second plan, for the case that it has far more outer rows than estimated.
  const PhysicalPlan* for_many_rows() {
    const double uncertainty = std::max(search_.context.estimator.stats(outer_.group).row_uncertainty,
                                        has_join(outer_) ? costs_.risk.guessed_uncertainty : 1);
    const double many = std::min(outer_.rows * uncertainty, outer_.group->properties().max_rows);
    const double per_row = own_cost() / outer_.rows;
    const double affordable = many * per_row / costs_.adaptive.least_gain;
    if (many < outer_.rows * costs_.adaptive.least_gain || !pays(affordable)) return nullptr;

    const Rel logical = uncorrelated_form();
    if (logical == nullptr) return nullptr;
    if (logical->is<Join>()) {
      const PhysicalPlan* inner = search_.best_plan(logical->right(), {});
      if (inner == nullptr || inner->cost.total > affordable) return nullptr;
    }
    const PhysicalPlan* other = plan_for(logical, many);
    if (other == nullptr || other->cost.total > affordable) return nullptr;
    return combine(*other, std::max(outer_.rows, break_even(per_row, other->cost.total, many)), /*expects_many=*/false);
  }

  // Gives a join that reads all of its other input a second plan, for the case that it has only a few outer rows.
  const PhysicalPlan* for_few_rows() {
    Builder& build = search_.context.build;
    const PhysicalPlan& inner = join_.input(1 - side_);
    const auto join = as_any_join(join_.rel);
    // The size of a recursion is a guess that is often a thousand times too high, so any gain will do.
    Estimator& estimator = search_.context.estimator;
    const bool is_blind_guess = outer_.group->has(Features::reads_cte) &&
                                estimator.stats(outer_.group).row_uncertainty >= costs_.risk.guessed_uncertainty;
    const double gain = is_blind_guess ? 1 : costs_.adaptive.least_gain;
    const bool is_worth_it = is_blind_guess ? inner.cost.total * runs_ >= costs_.adaptive.planning_cost
                                            : inner.cost.total >= gain * outer_.cost.total && pays(inner.cost.total);
    if (join_.step.inputs[1 - side_].runs < 1 || !is_worth_it ||
        make_lookup(build, inner.group, join->on).rel == nullptr)
      return nullptr;

    double few = std::max(1.0, std::sqrt(outer_.rows) / costs_.risk.guessed_uncertainty);
    const auto gains = [&](const PhysicalPlan* plan) {
      return plan != nullptr && plan->cost.total * gain <= inner.cost.total;
    };
    const PhysicalPlan* other = plan_for(join_.rel, few);
    if (!gains(other) && is_blind_guess && few > 1) other = plan_for(join_.rel, few = 1);
    if (!gains(other)) return nullptr;
    const double threshold = break_even(other->cost.total / few, own_cost(), outer_.rows);
    return combine(*other, std::min(threshold, outer_.rows / 2), /*expects_many=*/true);
  }

  // Gives the join the second plan that an outline has for it.
  const PhysicalPlan* as_outlined(const hints::Outline& adaptive, bool is_loop) {
    const Rel logical = is_loop ? uncorrelated_form() : join_.rel;
    const double threshold = *adaptive.number;
    const double rows = is_loop ? threshold * costs_.adaptive.least_gain : 1;
    const PhysicalPlan* other = logical != nullptr ? plan_for(logical, rows, adaptive.inputs[0]) : nullptr;
    return other != nullptr ? combine(*other, threshold, /*expects_many=*/!is_loop) : nullptr;
  }

 private:
  // The cost of the join and its other input.
  double own_cost() const { return join_.cost.total - outer_.cost.total; }

  // Whether a saving that comes about only if the estimate is far off is worth planning for, and counting rows for.
  bool pays(double saving) const {
    const double passing =
        passing_cost(outer_.rows, outer_.required, costs_) + passing_cost(join_.rows, join_.required, costs_);
    return (costs_.risk.chance_of_surprise * saving - passing) * runs_ >= costs_.adaptive.planning_cost;
  }

  // The number of outer rows up to which a loop beats a plan that costs `cost` for `rows` rows, most of it up front.
  double break_even(double loop_per_row, double cost, double rows) const {
    const double up_front = std::max(cost - rows * costs_.cpu_tuple * 2, cost / 2);
    return costs_.adaptive.loop_preference * up_front / loop_per_row;
  }

  // The Join from which the loop was made, or else its Apply. Null if the memo has neither over the same outer rows.
  Rel uncorrelated_form() const {
    const cascades::Group* outer = search_.memo.group_of(outer_.group);
    Rel found = nullptr;
    for (const cascades::Expression* expression : search_.memo.group_of(join_.group)->logical) {
      const Rel rel = expression->rel;
      if (!(rel->is<Join>() || rel->is<Apply>()) || expression->input(0) != outer) continue;
      if (found == nullptr || (found->is<Apply>() && rel->is<Join>())) found = rel;
    }
    return found;
  }

  // The best plan for the join `logical` over that many outer rows, which it reads from an OuterRows.
  const PhysicalPlan* plan_for(Rel logical, double rows, const hints::Outline* outline = nullptr) {
    const Rel leaf = search_.context.estimator.stand_in(outer_.group, rows);
    Rel inputs[] = {logical->left(), logical->right()};
    inputs[side_] = leaf;
    Builder& build = search_.context.build;
    const Rel join = build.with_inputs(logical, inputs);
    const Required required{.loops = join_.required.loops, .outline = outline};
    const PhysicalPlan* best = search_.best_plan(join, required);
    // The rules may have regrouped the join with one in its other input. An outline reaches that through a multi-join.
    if (best == nullptr && outline != nullptr && is_flattenable(join)) {
      const FlatJoin flat = flatten_joins(build, join);
      best = search_.best_plan(build.node(MultiJoin{flat.members, build.all_of(flat.where)}, flat.inputs), required);
    }
    if (best == nullptr || (outline == nullptr && best->goal >= disabled_penalty)) return nullptr;
    read_by_other_ = (logical->op->reads | logical->right()->outer) & outer_.group->columns;
    return with_leaf_replaced(*best, leaf, [&](const PhysicalPlan& scan) {
      return in_place_of(scan, make<OuterRows>(read_by_other_), {}, search_.cost_model);
    });
  }

  const PhysicalPlan* combine(const PhysicalPlan& other, double threshold, bool expects_many) const {
    Vec<const PhysicalPlan*> inputs = to_vec(join_.inputs);
    inputs[side_] = in_place_of(outer_, make<OuterRows>(read_by_other_), {&outer_}, search_.cost_model);
    return in_place_of(join_, make<AdaptiveJoin>(std::floor(threshold), expects_many),
                       {with_inputs(join_, inputs), &other}, search_.cost_model);
  }

  cascades::Search& search_;
  const CostParameters& costs_;
  const PhysicalPlan& join_;
  const PhysicalPlan& outer_;
  std::size_t side_;
  double runs_;
  ColumnSet read_by_other_;  // Set by `plan_for`.
};

// Whether the rows of this input may be counted before the join starts. EXPLAIN could not name the fields of an
// anonymous record in the second plan.
bool may_count(Builder& build, const PhysicalPlan& join, std::size_t side) {
  const auto is_record = [&](ColumnId column) { return build.type(column).is_anonymous_record; };
  return join.step.inputs[side].mode != InputUse::repeated && join.step.inputs[side].runs == 1 &&
         std::ranges::none_of(join.input(side).group->columns.list(), is_record);
}

}  // namespace

const PhysicalPlan* adapt_join(cascades::Search& search, const PhysicalPlan& join, double runs) {
  Builder& build = search.context.build;
  const JoinKind kind = as_any_join(join.rel)->kind;
  if (!join.required.order.empty() || join.group->has(Features::is_volatile) || kind == JoinKind::full) return nullptr;
  const bool is_loop = join.rel->right()->outer.intersects(join.rel->left()->columns);
  // Only an inner or a semi join can look up its left input for each row of the right.
  const std::size_t sides = !is_loop && (kind == JoinKind::inner || kind == JoinKind::semi) ? 2 : 1;
  if (join.required.outline != nullptr) {
    const hints::Outline* adaptive = join.required.outline->below_projections().adaptive;
    if (adaptive == nullptr || !adaptive->is("AdaptiveJoin")) return nullptr;
    const std::size_t side = !adaptive->words.empty() && adaptive->words[0].is_keyword("right") ? 1 : 0;
    if (side >= sides || !may_count(build, join, side)) return nullptr;
    const PhysicalPlan* made = Adaptation(search, join, side, runs).as_outlined(*adaptive, is_loop);
    adaptive->was_found = made != nullptr;
    return made;
  }
  if (is_loop) return may_count(build, join, 0) ? Adaptation(search, join, 0, runs).for_many_rows() : nullptr;

  for (std::size_t side = 0; side < sides; ++side) {
    if (!may_count(build, join, side)) continue;
    if (const PhysicalPlan* adaptive = Adaptation(search, join, side, runs).for_few_rows()) return adaptive;
  }
  return nullptr;
}

}  // namespace optimizer::adaptive
