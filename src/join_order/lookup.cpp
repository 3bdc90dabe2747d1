#include "join_order/lookup.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

bool may_use_index(const Scan& scan, ScalarRef predicate) {
  return !(predicate->is(ScalarKind::comparison) && predicate->function->is_inequality) &&
         scan.may_search_by(predicate);
}

// Whether the conjunct compares something of `columns` with a value that holds a subquery and reads none of them.
bool has_subquery_as_key(ScalarRef conjunct, const ColumnSet& columns) {
  if (conjunct->function == nullptr || conjunct->has(Features::is_volatile) ||
      !(conjunct->is(ScalarKind::comparison) || conjunct->function->in_list))
    return false;
  return conjunct->has(Features::has_subplan) && std::ranges::all_of(conjunct->args, [&](ScalarRef operand) {
           return operand->has(Features::has_subplan) != operand->columns.intersects(columns);
         });
}

Rel push_to_scans(Builder& build, Rel rel, ScalarRef predicate);

// Pushes the predicate into the first input of the join in which it reaches an index. One is enough, as the other
// inputs can be looked up from that one. Null if there is none.
Rel push_into_join(Builder& build, Rel rel, ScalarRef predicate) {
  Vec<Rel> inputs = to_vec(rel->inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const JoinKind kind = rel->is<MultiJoin>() ? rel->as<MultiJoin>().members[i].kind : as_any_join(rel)->kind;
    if (kind == JoinKind::full || (i > 0 && (kind != JoinKind::inner || rel->is<Apply>() || rel->is<IndexApply>())))
      continue;
    const Split split = split_conjuncts(predicate, [&](ScalarRef conjunct) {
      const ColumnSet read = conjunct->columns & rel->columns;
      return !read.empty() && read.is_subset_of(inputs[i]->columns) && !may_fail_by_row(conjunct, rel->columns);
    });
    const Rel lookup = split.chosen.empty() ? nullptr : push_to_scans(build, inputs[i], build.all_of(split.chosen));
    if (lookup == nullptr) continue;
    inputs[i] = lookup;
    return build.filter(split.rest, build.with_inputs(rel, inputs));
  }
  return nullptr;
}

// Returns `rel` filtered by the predicate, which is pushed down to the scans. Null unless it reaches an index, and does
// so in every arm of a UNION ALL.
Rel push_to_scans(Builder& build, Rel rel, ScalarRef predicate) {
  check_interrupts();
  if (const auto* scan = rel->try_as<Scan>()) {
    if (std::ranges::none_of(conjuncts(predicate), [&](ScalarRef c) { return may_use_index(*scan, c); }))
      return nullptr;
    return predicate->has(Features::has_subplan) ? search_by_subqueries(build, rel, predicate)
                                                 : with_filter(build, *scan, predicate);
  }
  // The stock planner's estimate says whether a block gains from the predicate.
  if (const auto* generate = rel->try_as<Generate>(); generate != nullptr && generate->generator->block != nullptr)
    return with_filter(build, *generate, predicate);
  if (as_any_join(rel) || rel->is<MultiJoin>()) return push_into_join(build, rel, predicate);
  const bool is_union = rel->is<SetOp>() && rel->as<SetOp>().kind == SetKind::union_all;
  if (rel->inputs.size() != 1 && !is_union) return nullptr;

  Vec<Rel> inputs = to_vec(rel->inputs);
  const Split split = split_conjuncts(predicate, [&](ScalarRef c) { return can_filter_below(build, rel, c); });
  if (split.chosen.empty()) return nullptr;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ScalarRef below = restate_for_input(build, rel, i, build.all_of(split.chosen));
    inputs[i] = push_to_scans(build, inputs[i], below);
    if (inputs[i] == nullptr) return nullptr;
  }
  return build.filter(split.rest, build.with_inputs(rel, inputs));
}

}  // namespace

Rel search_by_subqueries(Builder& build, Rel scan, ScalarRef predicate) {
  Vec<Item> keys;
  Vec<ScalarRef> below;
  Vec<ScalarRef> above;
  for (ScalarRef conjunct : conjuncts(predicate)) {
    if (has_subquery_as_key(conjunct, scan->columns) && may_use_index(scan->as<Scan>(), conjunct)) {
      conjunct = map_args(build, conjunct, [&](ScalarRef operand) {
        return operand->has(Features::has_subplan)
                   ? build.column(keys.emplace_back(build.new_item(operand, "key")).column)
                   : operand;
      });
    }
    (conjunct->has(Features::has_subplan | Features::is_volatile) ? above : below).push_back(conjunct);
  }
  if (keys.empty()) return nullptr;
  const Rel searched = with_filter(build, scan->as<Scan>(), build.all_of(below));
  return build.filter(above, build.node(IndexApply{JoinKind::inner, build.boolean(true)},
                                        {build.project(std::move(keys), build.one_row()), searched}));
}

bool may_repay_lookups(Estimator& estimator, Rel input, double lookups) {
  const CostParameters& costs = estimator.costs();
  return lookups * costs.effort.rough_lookup_tuples * costs.cpu_tuple < estimator.rough_cost(input);
}

Lookup make_lookup(Builder& build, Rel input, ScalarRef on) {
  if (input->has(Features::is_volatile)) return {};
  const Split split = split_conjuncts(on, [&](ScalarRef conjunct) {
    return conjunct->columns.intersects(input->columns) && !conjunct->has(Features::is_volatile) &&
           (!conjunct->has(Features::has_subplan) || has_subquery_as_key(conjunct, input->columns));
  });
  if (split.chosen.empty()) return {};
  return {push_to_scans(build, input, build.all_of(split.chosen)), build.all_of(split.rest)};
}

DistinctJoinKeys distinct_join_keys(Builder& build, Rel right, ScalarRef on) {
  ColumnSet keys;
  Vec<Item> computed;
  Vec<ScalarRef> tests = to_vec(conjuncts(on));
  for (ScalarRef& conjunct : tests) {
    if (!conjunct->columns.intersects(right->columns)) continue;
    if (equated_columns(conjunct, right->columns).empty() && has_merge_order(conjunct) &&
        !conjunct->has(Features::is_volatile | Features::has_subplan)) {
      conjunct = map_args(build, conjunct, [&](ScalarRef operand) {
        const bool is_key = !operand->columns.empty() && operand->columns.is_subset_of(right->columns);
        return is_key ? build.column(computed.emplace_back(build.new_item(operand, "key")).column) : operand;
      });
    }
    const ColumnSet equated = equated_columns(conjunct, right->columns | columns_of(computed));
    if (equated.empty()) return {};
    keys |= equated;
  }
  if (keys.empty()) return {};
  return {build.distinct(keys.list(), build.project(std::move(computed), right)), build.all_of(tests)};
}

}  // namespace optimizer
