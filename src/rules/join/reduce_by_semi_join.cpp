//   Join[l = k](L, Aggregate[by k](R))  =>  Join[l = k](L, Aggregate[by k](SemiJoin[l' = k](R, L')))
// The semi join goes wherever a filter `k = value` could, so whole groups and partitions stay or go, and it enters each
// arm of a union. L' is a second copy of L, or of the one input of L that holds the keys and has few of them. Whatever
// is copied must be repeatable.
#include "base/interrupt.h"
#include "hints/guide.h"
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

bool groups_rows(Rel rel) {
  return rel->is<Aggregate>() || rel->is<Window>() || rel->is<DistinctOn>() || rel->is<SetOp>();
}

// Whether the semi join with `keys` may move below `rel`. Inside a security barrier, hidden rows could drive look-ups
// into `keys`, whose leaky filters or foreign server would then learn those rows' values.
bool may_enter(Rel rel, Rel keys) {
  if (rel->is<Barrier>() && rel->as<Barrier>().for_security) return !keys->has(Features::leaky | Features::leader_only);
  if (rel->is<Aggregate>()) return !rel->op->features.has(Features::unrepeatable);
  return !rel->is<Sort>() && (rel->inputs.size() == 1 || rel->is<SetOp>());
}

// Pushes a semi join with `keys` as far down into `rel` as it can go. Null unless it gets below a grouping, a window or
// a set operation, as join ordering already covers the other places.
Rel reduce(Builder& build, Rel rel, ScalarRef on, Rel keys, bool is_below_grouping) {
  check_interrupts();
  if (may_enter(rel, keys) && can_filter_below(build, rel, on)) {
    Vec<Rel> inputs = to_vec(rel->inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const ScalarRef below = restate_for_input(build, rel, i, on);
      inputs[i] = below->has(Features::fallible)
                      ? nullptr
                      : reduce(build, inputs[i], below, keys, is_below_grouping || groups_rows(rel));
    }
    if (!contains(inputs, nullptr)) return build.with_inputs(rel, inputs);
  }
  if (!is_below_grouping || rel->is<Sort>()) return nullptr;
  const Copy copy = copy_tree(build, keys);
  return build.join(JoinKind::semi, substitute(build, on, copy.renamed), guard_outputs(build, rel, on->columns),
                    copy.rel);
}

struct ReduceBySemiJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const Rel right = rel->right();
    return rel->as<Join>().kind != JoinKind::full && !right->inputs.empty() && !is_flattenable(right) &&
           !rel->has(Features::is_volatile);
  }

  bool is_promising(Rel rel, RuleContext& context) const override {
    return context.estimator.cumulative_rows(rel->right()) >= context.promise().rows_to_replan;
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Join& join = rel->as<Join>();
    const Rel left = rel->left();
    const Rel right = rel->right();
    const ScalarRef on = build.all_of(split_conjuncts(join.on, [&](ScalarRef c) {
                                        return column_equality(c) && c->columns.intersects(left->columns) &&
                                               c->columns.intersects(right->columns);
                                      }).chosen);
    if (on->is_literal()) return;

    Estimator& estimator = context.estimator;
    const ColumnSet wanted = on->columns & left->columns;
    // The source must be smaller than the input that it reduces, in keys and in rows. That holds even when the rule is
    // forced, or the new semi join could be reduced in turn, without end.
    // An outline, which is finite, says which source was copied.
    hints::Guide* guide = hints::guide_with_outline(context.settings);
    const auto has_few_keys = [&](Rel source) {
      if (!wanted.is_subset_of(source->columns) || source->has(Features::unrepeatable) ||
          source->outer.intersects(left->columns))
        return false;
      if (guide != nullptr) return guide->outlines_copy_of(source);
      return context.promise().key_reduction * estimator.groups(source, wanted) <=
                 estimator.groups(right, on->columns & right->columns) &&
             estimator.cumulative_rows(source) < estimator.cumulative_rows(right);
    };
    const FlatJoin flat = flatten_or_wrap(build, left);
    const auto input = std::ranges::find_if(flat.inputs, has_few_keys);
    const bool has_input = input != flat.inputs.end();
    if (has_input) add_reduced(rel, on, *input, context, out);
    if ((!has_input || (guide != nullptr && *input != left)) && has_few_keys(left))
      add_reduced(rel, on, left, context, out);
  }

  static void add_reduced(Rel rel, ScalarRef on, Rel keys, RuleContext& context, Results& out) {
    Builder& build = context.build;
    const Rel reduced = reduce(build, rel->right(), on, keys, /*is_below_grouping=*/false);
    if (reduced == nullptr) return;
    // In another join order the reduced input would meet a new join, and be reduced again without end.
    static const RuleMask repeating = rules_named({"AssociateJoin", "ExchangeJoins", "ReduceBySemiJoin"});
    // The joins inside the reduced input already have its few keys, so reducing them too would gain little.
    static const RuleMask reducing = rules_named({"ReduceBySemiJoin"});
    out.add(build.with_inputs(rel, {rel->left(), context.normalizer.normalize(reduced)}),
            {.at_root = repeating, .everywhere = reducing});
  }
};

const Register<ReduceBySemiJoin> reduce_by_semi_join_rule(
    {"ReduceBySemiJoin", "join", RuleKind::exploration,
     "Filters the rows of a grouped view, a window or a union by the keys that it will be joined with."});

}  // namespace
}  // namespace optimizer
