// A nested loop whose right input reads the left row: an index look-up, or a lateral subquery. A Memoize node may cache
// the right input's rows for each value of its parameters. The loop keeps the left input's order.
#pragma once

#include <algorithm>

#include "physical/join_operator.h"

namespace optimizer {

class ParameterisedLoop final : public PhysicalJoin<ParameterisedLoop> {
 public:
  enum class Variant : std::uint8_t { rescanning, memoizing };
  static constexpr Variant variants[] = {Variant::rescanning, Variant::memoizing};

  using PhysicalJoin::PhysicalJoin;

  const char* name() const override { return "nested-loop"; }
  String text(const Builder& build, const PhysicalPlan& plan) const override {
    return labelled(memoizes() ? "nested-loop with memoize" : name(), build, plan);
  }

  bool is_promising(JoinShape& join) const override {
    const double most_distinct = join.costs().promise.memoize_distinct_fraction * loops(join);
    return !memoizes() || (loops(join) >= 2 && can_memoize(join) && distinct_calls(join) <= most_distinct);
  }

  bool delivers(JoinShape& join) const override {
    return join.correlation != Correlation::none && join.passed_to_left() && (!memoizes() || can_memoize(join));
  }

  JoinInputs requirements(JoinShape& join) const override {
    const double runs = memoizes() ? cache(join).misses : loops(join);
    InputUse right{join.required.all_rows(), InputUse::repeated, runs};
    // The processes warm the buffer cache for each other, so the runs of all of them count as loops.
    const double all_runs = runs * join.processes() * join.required.fraction;
    right.required.loops = round_loops(join.required.loops * std::max(1.0, all_runs));
    right.required.fraction = fraction_read(join);
    right.required.may_stop_early = may_abandon_right(join);
    if (join.finds_neighbours()) right.runs *= join.costs().scans.neighbour_factor;
    if (join.correlation == Correlation::lookup)
      right.at_least = join.model.formulas.cheapest_lookup() * right.required.fraction;
    return {InputUse{*join.passed_to_left()}, right};
  }

  Price cost(JoinShape& join) const override {
    const double looping = join.model.formulas.nested_loop(loops(join), join.per_process(join.rows));
    return streaming(looping + (memoizes() ? cache(join).overhead : 0)) +
           join.evaluate(JoinShape::Part::whole, loops(join) * join.right->rows * fraction_read(join));
  }

  // A lateral subquery has no other way to run, so switching nested loops off must not distort the plan around it.
  bool is_enabled(const JoinShape& join) const override {
    return join.enabled().nested_loop || join.correlation == Correlation::lateral;
  }

  bool memoizes() const { return variant == Variant::memoizing; }

  Variant variant = Variant::rescanning;
  double cache_entries = 0;  // The keys that the Memoize node is expected to hold at once.

 private:
  static double loops(const JoinShape& join) { return join.per_process(join.left->rows); }
  static bool has_condition(const JoinShape& join) { return join.hash_keys > 0 || join.has_residual; }

  static bool can_memoize(JoinShape& join) {
    if (join.correlation == Correlation::none || !join.enabled().memoize || join.right->is_volatile) return false;
    // A semi or anti join abandons its right input at the first match. The cache entry is then incomplete, unless
    // there is no condition, so that the first row is all that counts.
    return (returns_right(join.kind) || !has_condition(join)) && join.distinct_parameters();
  }

  // The number of distinct parameter values that one process meets.
  static double distinct_calls(JoinShape& join) {
    return std::min(loops(join), surviving_values(*join.distinct_parameters(), join.left->rows, 1 / join.processes()));
  }

  static Formulas::Memoized cache(JoinShape& join) {
    return join.model.formulas.memoize(loops(join), distinct_calls(join), {join.right->rows, join.right->width});
  }

  // The average fraction of the right input that one run reads. A semi or anti join stops at the first match, but reads
  // the whole input for a left row that has none. That costs nothing extra if the input is a scan and the join has no
  // condition of its own, because the scan then returns no rows.
  static float fraction_read(const JoinShape& join) {
    if (returns_right(join.kind) || join.right->finds_matches_last) return 1;
    const double returned = join.rows / join.left->rows;
    const double unmatched = join.kind == JoinKind::semi ? 1 - returned : returned;
    return round_fraction(std::max(1 / join.right->rows, join.right->is_scan && !has_condition(join) ? 0 : unmatched));
  }

  const JoinOperator* specialise(JoinShape& join) const override {
    ParameterisedLoop* loop = copy();
    if (memoizes()) loop->cache_entries = cache(join).entries;
    return loop;
  }

  double cost_before(const PhysicalPlan& plan, std::size_t input) const override {
    return input == 0 ? 0 : plan.input(0).cost.total;
  }
};

inline const bool has_parameterised_loop = ParameterisedLoop::enlist();

}  // namespace optimizer
