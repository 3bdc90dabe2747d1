// Nested-loop, hash and merge joins.
#include <algorithm>

#include "cost/executor_model.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "physical/order.h"
#include "stats/equality.h"

namespace optimizer {
namespace {

// A loop over a whole inner side is ruinous if there are more outer rows than estimated, so it is priced for more.
void add_plain_loops(const Costing& costing, JoinMember join, const Required& outer_required) {
  ExecutorModel& model = costing.model;
  const Required inner_required = costing.required.all_rows();
  const Size inner = model.size(costing.rel->right(), inner_required);
  const double outer_rows =
      clamp_rows(model.estimator.cautious_rows(costing.rel->left()) / model.processes(outer_required));
  const double looping = model.formulas.nested_loop(outer_rows, costing.rows());
  const double pairs = outer_rows * inner.rows;

  Step& direct = costing.add(Algorithm::nested_loop, {0, looping + pairs * costing.costs().cpu_operator},
                             {{outer_required}, {inner_required, InputUse::repeated, outer_rows}});
  costing.charge(direct, join.on, pairs);
  if (outer_rows <= 1) return;
  // A volatile inner side must run only once, or each outer row would see other values.
  const bool must_store = costing.rel->right()->has(Features::is_volatile);
  Step stored = direct;
  if (must_store) costing.out.pop_back();
  if (!costing.enabled().material && !must_store) return;
  stored.cost.total += model.formulas.material(inner, outer_rows);
  stored.cache = InnerCache::material;
  stored.inputs[1].runs = 1;
  costing.out.push_back(std::move(stored));
}

bool can_memoize(const Costing& costing, JoinMember join, const ColumnSet& keys) {
  // An inner side that is abandoned at its first match leaves no complete entry, unless that row is all that counts.
  if (!returns_right(join.kind) && !join.on->is(ScalarKind::true_value)) return false;
  if (!costing.enabled().memoize || costing.rel->right()->has(Features::is_volatile)) return false;
  for (const ColumnId key : keys) {
    if (!costing.model.estimator.builder().type(key).hashable) return false;
  }
  return true;
}

// An outer row of a semi or anti join that finds no match has read all of the inner side. A look-up then just has no
// rows.
double share_read_in_vain(const Costing& costing, JoinMember join) {
  if (costing.rel->right()->is<Scan>() && join.on->is(ScalarKind::true_value)) return 0;
  const double returned =
      costing.model.estimator.rows(costing.group) / costing.model.estimator.rows(costing.rel->left());
  return join.kind == JoinKind::semi ? 1 - returned : returned;
}

void add_parameterised_loops(const Costing& costing, JoinMember join, const Required& outer_required) {
  ExecutorModel& model = costing.model;
  const Rel left = costing.rel->left();
  const Rel right = costing.rel->right();
  const bool is_probe = costing.rel->is<Apply>() && costing.rel->as<Apply>().from_join;
  if (is_probe && !model.estimator.repays_replanning(right)) return;
  const double outer_rows = model.rows_per_process(left, outer_required);
  const double premium = loop_premium(model.estimator.stats(left).row_uncertainty) *
                         (model.estimator.finds_neighbours(left, right) ? Formulas::share_for_neighbours : 1);
  const Size inner = model.size(right, {});
  const auto add_loop = [&](double runs, double overhead) -> Step& {
    Required inner_required = costing.required.all_rows();
    const double all_runs = runs * model.processes(costing.required);  // The processes warm the cache for each other.
    inner_required.loops = round_loops(costing.required.loops * std::max(1.0, all_runs * costing.required.fraction));
    if (!returns_right(join.kind))
      inner_required.fraction = round_fraction(std::max(1 / inner.rows, share_read_in_vain(costing, join)));
    Step& step = costing.add(
        Algorithm::nested_loop, {0, model.formulas.nested_loop(outer_rows, costing.rows()) + overhead},
        {{outer_required},
         {inner_required, InputUse::repeated, runs * premium, is_probe ? model.formulas.cheapest_lookup() : 0}});
    costing.charge(step, join.on, outer_rows * inner.rows * inner_required.fraction);
    return step;
  };
  add_loop(outer_rows, 0).inner_unique = right->properties().max_rows <= 1;

  const ColumnSet keys = right->outer & left->columns;
  if (outer_rows < 2 || !can_memoize(costing, join, keys)) return;
  const double distinct = surviving_values(model.estimator.groups(left, keys), model.estimator.rows(left),
                                           1 / model.processes(outer_required));
  if (distinct > 0.8 * outer_rows) return;
  const Formulas::Memoized memoized = model.formulas.memoize(outer_rows, distinct, inner);
  Step& step = add_loop(memoized.misses, memoized.overhead);
  step.cache = InnerCache::memoize;
  step.groups = memoized.entries;
  step.inner_unique = right->properties().max_rows <= 1;
}

struct HashCondition {
  Vec<HashKey> keys;
  Vec<ScalarRef> residual;
};

HashCondition split_for_hashing(ScalarRef on, Rel probe, Rel build) {
  HashCondition condition;
  for (const ScalarRef conjunct : conjuncts(on)) {
    if (const auto key = hash_key(conjunct, probe->columns, build->columns)) {
      condition.keys.push_back(*key);
    } else {
      condition.residual.push_back(conjunct);
    }
  }
  return condition;
}

// The pairs of rows whose keys match, of which the join may return far fewer.
double key_matches(const Costing& costing, Rel probe, Rel build) {
  Estimator& estimator = costing.model.estimator;
  double share = 1;
  for (const HashKey& key : split_for_hashing(costing.rel->as<Join>().on, probe, build).keys)
    share *= equality_selectivity(estimator, probe, key.left, build, key.right);
  return estimator.rows(probe) * estimator.rows(build) * share / costing.model.processes(costing.required);
}

// The column equalities of a merge join, arranged to yield the required order if they can.
struct MergeKeys {
  Vec<ScalarRef> clauses;
  Vec<SortKey> left;
  Vec<SortKey> right;
};

MergeKeys find_merge_keys(const Costing& costing) {
  const Rel left = costing.rel->left();
  const Rel right = costing.rel->right();
  MergeKeys keys;
  const auto add_matching = [&](const ColumnSet& wanted, SortKey direction) {
    for (const ScalarRef conjunct : conjuncts(costing.rel->as<Join>().on)) {
      auto equality = mergeable_equality(conjunct);
      if (!equality || contains(keys.clauses, conjunct)) continue;
      if (!left->columns.contains(equality->left)) std::swap(equality->left, equality->right);
      if (!wanted.contains(equality->left) || !right->columns.contains(equality->right)) continue;
      keys.clauses.push_back(conjunct);
      keys.left.push_back({equality->left, direction.descending, direction.nulls_first});
      keys.right.push_back({equality->right, direction.descending, direction.nulls_first});
    }
  };
  for (const SortKey& key : costing.required.order) {
    add_matching(costing.group->properties().equivalents(key.column) & left->columns, key);
  }
  add_matching(left->columns, {});
  return keys;
}

}  // namespace

void add_nested_loop_steps(const Costing& costing) {
  const JoinMember join = *as_any_join(costing.rel);
  const auto outer_required = costing.passed_to(costing.rel->left());
  if (!outer_required) return;
  if (costing.rel->right()->outer.intersects(costing.rel->left()->columns)) {
    add_parameterised_loops(costing, join, *outer_required);
  } else {
    add_plain_loops(costing, join, *outer_required);
  }
  // A lateral subquery has no other way to run, so switching nested loops off must not distort the plan around it.
  const bool has_choice = costing.rel->is<Join>() || costing.rel->as<Apply>().from_join;
  for (Step& step : costing.out) step.disabled = has_choice && !costing.enabled().nested_loop;
}

void add_hash_join_steps(const Costing& costing, Algorithm algorithm) {
  if (!costing.required.order.empty()) return;  // A join that spills returns its rows batch by batch.
  ExecutorModel& model = costing.model;
  const Join& join = costing.rel->as<Join>();
  const bool swapped = algorithm == Algorithm::right_hash_join;
  const Rel probe = costing.rel->inputs[swapped ? 1 : 0];
  const Rel build = costing.rel->inputs[swapped ? 0 : 1];
  const HashCondition condition = split_for_hashing(join.on, probe, build);
  const bool unique = !swapped && matches_at_most_once(build, join.on);
  const Size probe_size = model.size(probe, costing.required);

  double matches = costing.rows();
  if (!condition.residual.empty() || swapped) {
    matches = key_matches(costing, probe, build);
    if (!swapped && (unique || !returns_right(join.kind))) matches = std::min(matches, 2 * probe_size.rows);
    matches = std::max(matches, costing.rows());
  }

  const auto add_join = [&](const Required& build_required, double processes) {
    const Size build_size = model.size(build, build_required);
    Cost cost = model.formulas.hash_join({probe_size, build_size, matches, double(condition.keys.size()), processes});
    // A table that does not depend on the outer row is kept from one run to the next.
    const double builds =
        build->outer.empty() && model.formulas.hash_table_fits(model.size(build, {})) ? 1 / costing.required.loops : 1;
    cost = {cost.startup * builds, cost.total - cost.startup * (1 - builds)};
    InputUse uses[] = {{costing.required}, {build_required, InputUse::consumed, builds}};
    if (swapped && join.kind == JoinKind::anti) {
      // No row is known to be unmatched before the end.
      uses[0] = {costing.required.read_whole(), InputUse::consumed};
      cost.startup = cost.total;
    }
    if (swapped) std::swap(uses[0], uses[1]);
    Step& step = costing.add(algorithm, cost, uses);
    // The table stores no computed key, so each match works out both sides again.
    for (const HashKey& key : condition.keys) {
      costing.charge(step, key.left, probe_size.rows + matches);
      costing.charge(step, key.right, build_size.rows * builds + matches);
    }
    for (const ScalarRef conjunct : condition.residual) costing.charge(step, conjunct, matches);
    step.inner_unique = unique;
    step.spills = !model.formulas.hash_table_fits(model.size(build, {}), processes);
    step.parallel_aware = build_required.distribution == Distribution::partial;
    step.disabled = !costing.enabled().hash_join;
  };

  // With a private table, each process would return the build rows that its own share of the probes did not match.
  const bool returns_build_rows = swapped || join.kind == JoinKind::full;
  if (!costing.is_partial() || !returns_build_rows) add_join(costing.required.all_rows(), 1);
  if (!costing.is_partial() || !costing.enabled().parallel_hash || model.estimator.stats(build).workers == 0) return;
  if (returns_build_rows && (!model.settings.executor.parallel_right_join || join.kind == JoinKind::semi)) return;
  add_join(costing.required.read_whole(), model.processes(costing.required));
}

void add_merge_join_steps(const Costing& costing) {
  ExecutorModel& model = costing.model;
  const Join& join = costing.rel->as<Join>();
  const Rel left = costing.rel->left();
  const Rel right = costing.rel->right();
  const bool full = join.kind == JoinKind::full;
  if (full && (costing.is_partial() || !costing.required.order.empty())) return;
  const MergeKeys keys = find_merge_keys(costing);
  Vec<ScalarRef> residual = to_vec(conjuncts(join.on));
  std::erase_if(residual, [&](ScalarRef conjunct) { return contains(keys.clauses, conjunct); });
  if (full ? !std::ranges::all_of(residual, &Scalar::is_literal) : keys.clauses.empty()) return;
  if (!order_satisfies(costing.group, keys.left, costing.required.order)) return;

  // Sorting both sides loses to hashing, unless the order is wanted anyway or hashing is out of the question.
  const bool hashes = costing.enabled().hash_join && !split_for_hashing(join.on, left, right).keys.empty();
  if (hashes && costing.required.order.empty() && model.settings.chaos_seed == 0 && !keys.clauses.empty() &&
      !(model.may_come_sorted(left, keys.left[0].column) && model.may_come_sorted(right, keys.right[0].column))) {
    return;
  }

  Required right_required = costing.required.all_rows().ordered_by(keep(keys.right));
  right_required.fraction = costing.required.fraction;
  const double input_rows = model.rows_per_process(left, costing.required) + model.estimator.rows(right);
  const double matches =
      residual.empty() ? costing.rows() : std::max(costing.rows(), key_matches(costing, left, right));
  Step& step = costing.add(Algorithm::merge_join,
                           {0, model.formulas.merge_join(input_rows, double(keys.clauses.size()), matches)},
                           {{costing.required.ordered_by(keep(keys.left))}, {right_required}});
  for (const ScalarRef conjunct : residual) costing.charge(step, conjunct, matches);
  step.merge_clauses = keep(keys.clauses);
  step.merge_order = keep(keys.left);
  step.inner_unique = matches_at_most_once(right, join.on);
  step.disabled = !costing.enabled().merge_join;
}

}  // namespace optimizer
