// Hashes the build input, then streams the probe input through the table. A join that spills returns its rows batch by
// batch, so no order is kept.
//
// The build input is normally the right one. Building on the left is the executor's right join, which it has for anti
// joins from PostgreSQL 16 and for semi joins from 18; an inner join gets the same from CommuteJoin. Below a Gather,
// each process builds a private table from all the rows, or all build one shared table together.
#pragma once

#include <algorithm>

#include "physical/join_operator.h"

namespace optimizer {

// The number of pairs with equal keys that one process examines. It may be far more than the rows that it returns.
inline double hash_matches_visited(JoinShape& join, bool builds_left, double probe_rows) {
  const double returned = join.per_process(join.rows);
  if (!join.has_residual && !builds_left) return returned;
  double matches = join.key_matches() / join.processes();
  const bool stops_at_first = !builds_left && (!returns_right(join.kind) || join.is_right_unique());
  if (stops_at_first) matches = std::min(matches, 2 * probe_rows);
  return std::max(matches, returned);
}

// The premium on a semi or anti join that builds on the left, and so visits every pair of rows with equal keys. A
// computed key, such as `id % 10`, may have far fewer values than the columns that its estimate comes from.
inline Price risk_of_repeated_keys(JoinShape& join, bool builds_left) {
  if (!builds_left || returns_right(join.kind) || !join.has_computed_key()) return {};
  const CostParameters& costs = join.costs();
  const double pairs = join.left->rows * join.per_process(join.right->rows) / costs.estimates.unknown_distinct;
  return {.risk = {0, costs.risk.chance_of_surprise * pairs * costs.cpu_tuple}};
}

class HashJoin final : public PhysicalJoin<HashJoin> {
 public:
  struct Variant {
    bool builds_left;
    bool is_shared;
  };
  static constexpr Variant variants[] = {{.builds_left = false, .is_shared = false},
                                         {.builds_left = false, .is_shared = true},
                                         {.builds_left = true, .is_shared = false},
                                         {.builds_left = true, .is_shared = true}};

  using PhysicalJoin::PhysicalJoin;

  const char* name() const override { return variant.builds_left ? "right-hash" : "hash"; }
  String text(const Builder& build, const PhysicalPlan& plan) const override {
    return (variant.is_shared ? "parallel " : "") + labelled(name(), build, plan);
  }

  bool delivers(JoinShape& join) const override {
    if (join.hash_keys == 0 || join.correlation != Correlation::none || !join.required.order.empty()) return false;
    const ExecutorAbilities& executor = join.model.settings.executor;
    const bool has_right_form = join.kind == JoinKind::left ||
                                (join.kind == JoinKind::anti && executor.right_anti_join) ||
                                (join.kind == JoinKind::semi && executor.right_semi_join);
    if (variant.builds_left && !has_right_form) return false;

    // In parallel, a join that returns build rows needs a shared table. With private tables, each process would decide
    // whether a build row has a match from only its own part of the probe input.
    const bool returns_build_rows = variant.builds_left || join.kind == JoinKind::full;
    if (!variant.is_shared) return !join.required.is_partial() || !returns_build_rows;
    return join.required.is_partial() && join.enabled().parallel_hash && build_side(join).workers > 0 &&
           (!returns_build_rows || (executor.parallel_right_join && join.kind != JoinKind::semi));
  }

  JoinInputs requirements(JoinShape& join) const override {
    const Required& required = join.required;
    const InputUse probe = is_blocking(join) ? InputUse{required.read_whole(), InputUse::consumed} : InputUse{required};
    const InputUse build{variant.is_shared ? required.read_whole() : required.all_rows(), InputUse::consumed,
                         builds_per_run(join)};
    return variant.builds_left ? JoinInputs{build, probe} : JoinInputs{probe, build};
  }

  Price cost(JoinShape& join) const override {
    using Part = JoinShape::Part;
    const JoinSide& built = build_side(join);
    const JoinSide& probing = variant.builds_left ? *join.right : *join.left;
    const Size probe{join.per_process(probing.rows), probing.width};
    const Size build{variant.is_shared ? join.per_process(built.rows) : built.rows, built.width};
    const double matches = hash_matches_visited(join, variant.builds_left, probe.rows);
    const double builds = builds_per_run(join);

    const Cost whole = join.model.formulas.hash_join(
        {probe, build, matches, join.hash_keys, variant.is_shared ? join.processes() : 1});
    Price price{{whole.startup * builds, whole.total - whole.startup * (1 - builds)}};
    if (is_blocking(join)) price = price.up_front();
    // The table stores no computed key, so each match evaluates both operands again.
    return price + join.evaluate(variant.builds_left ? Part::right_keys : Part::left_keys, probe.rows + matches) +
           join.evaluate(variant.builds_left ? Part::left_keys : Part::right_keys, build.rows * builds + matches) +
           join.evaluate(Part::residual, matches) + risk_of_repeated_keys(join, variant.builds_left);
  }

  bool is_enabled(const JoinShape& join) const override { return join.enabled().hash_join; }

  std::size_t build_input() const { return variant.builds_left ? 0 : 1; }

  Variant variant{};
  bool spills = false;  // Whether the table is expected to need several batches.

 private:
  const JoinSide& build_side(const JoinShape& join) const { return variant.builds_left ? *join.left : *join.right; }

  // Whether the join reads all of its probe input before it returns a row. A right anti join must, as only then does it
  // know which build rows have no match.
  bool is_blocking(const JoinShape& join) const { return variant.builds_left && join.kind == JoinKind::anti; }

  // How often the table is built for each run of the join, on average. A table that fits in memory and reads no outer
  // column is kept from one run to the next.
  double builds_per_run(const JoinShape& join) const {
    const JoinSide& build = build_side(join);
    const bool is_kept = !build.reads_outer_columns && join.model.formulas.hash_table_fits({build.rows, build.width});
    return is_kept ? 1 / join.required.loops : 1;
  }

  const JoinOperator* specialise(JoinShape& join) const override {
    HashJoin* hash = copy();
    const JoinSide& build = build_side(join);
    hash->spills =
        !join.model.formulas.hash_table_fits({build.rows, build.width}, variant.is_shared ? join.processes() : 1);
    return hash;
  }

  // The executor fetches the first probe row before it builds the table, if that is the cheaper step and the table is
  // not shared.
  double cost_before(const PhysicalPlan& plan, std::size_t input) const override {
    const double building = plan.input(build_input()).cost.total;
    const double first_probe = plan.input(1 - build_input()).cost.startup;
    const bool probes_first = !variant.is_shared && first_probe < building;
    if (input == build_input()) return probes_first ? first_probe : 0;
    return probes_first ? 0 : building;
  }
};

inline const bool has_hash_join = HashJoin::enlist();

}  // namespace optimizer
