// Joins by two opposite inequalities (see ir/ranges.h), and by any hashable equalities. It indexes the ranges or points
// of the build input in memory, and searches that index for each row of the probe input. So it takes time in proportion
// to the inputs and the result, apart from a logarithm. A join that spills returns its rows part by part, so no order
// is kept.
//
// The build input is the right one or, for an outer, semi or anti join, either. Below a Gather, each process builds an
// index of its own from all the rows.
#pragma once

#include <algorithm>

#include "physical/join_operator.h"
#include "physical/range_keys.h"

namespace optimizer {

class RangeJoin final : public PhysicalJoin<RangeJoin> {
 public:
  struct Variant {
    bool builds_left;
  };
  static constexpr Variant variants[] = {{.builds_left = false}, {.builds_left = true}};

  using PhysicalJoin::PhysicalJoin;

  const char* name() const override { return variant.builds_left ? "right-range" : "range"; }
  String text(const Builder& build, const PhysicalPlan& plan) const override { return labelled(name(), build, plan); }

  // A few look-ups in an index that serves both inequalities read only the matches, and so beat reading all the rows.
  // The costs do not show that, as the server assumes that each look-up finds a fixed fraction of the table.
  bool is_promising(JoinShape& join) const override {
    const RangeKeys* found = join.has_residual ? join.range_keys() : nullptr;
    if (found == nullptr) return false;
    const double ratio = join.costs().promise.rows_per_lookup;
    const bool looks_up_right = found->is_indexed[1] && join.left->rows * ratio < join.right->rows;
    const bool looks_up_left = found->is_indexed[0] && join.right->rows * ratio < join.left->rows;
    return !looks_up_right && !(looks_up_left && join.kind == JoinKind::inner);
  }

  bool delivers(JoinShape& join) const override {
    if (join.correlation != Correlation::none || !join.required.order.empty()) return false;
    const bool is_full = join.kind == JoinKind::full;
    // The server rejects a full join without an equality.
    if (is_full && join.hash_keys == 0) return false;
    if (variant.builds_left && (is_full || join.kind == JoinKind::inner)) return false;
    // A process cannot tell from its own part of the probe input whether a build row has a match.
    if (join.required.is_partial() && (is_full || variant.builds_left)) return false;
    return join.range_keys() != nullptr;
  }

  JoinInputs requirements(JoinShape& join) const override {
    const Required& required = join.required;
    const InputUse probe = is_blocking(join) ? InputUse{required.read_whole(), InputUse::consumed} : InputUse{required};
    const InputUse build{required.all_rows(), InputUse::consumed, builds_per_run(join)};
    return variant.builds_left ? JoinInputs{build, probe} : JoinInputs{probe, build};
  }

  Price cost(JoinShape& join) const override {
    const RangeKeys& found = *join.range_keys();
    const JoinSide& probing = variant.builds_left ? *join.right : *join.left;
    const Size probe{join.per_process(probing.rows), probing.width};
    const Size build{build_side(join).rows, build_side(join).width};
    const double builds = builds_per_run(join);
    double matches = join.key_matches() * found.selectivity / join.processes();
    if (!returns_right(join.kind)) matches = std::min(matches, 2 * join.per_process(join.left->rows));
    if (join.kind == JoinKind::inner) matches = std::max(matches, join.per_process(join.rows));

    const Cost whole = join.model.formulas.range_join({probe, build, matches, join.hash_keys}, found.key_weight);
    Price price{{whole.startup * builds, whole.total - whole.startup * (1 - builds)}};
    price += evaluate_keys(join, build_input(), build.rows * builds, matches).up_front() +
             evaluate_keys(join, 1 - build_input(), probe.rows, matches) + join.evaluate(found.residual, matches) +
             join.evaluate(found.condition.sources(), 1);
    return is_blocking(join) ? price.up_front() : price;
  }

  // It sorts as a merge join does, and treats equalities as a hash join does.
  bool is_enabled(const JoinShape& join) const override {
    return join.enabled().merge_join && (join.hash_keys == 0 || join.enabled().hash_join);
  }

  std::size_t build_input() const { return variant.builds_left ? 0 : 1; }

  Variant variant{};
  const RangeKeys* keys = nullptr;

 private:
  const JoinSide& build_side(const JoinShape& join) const { return variant.builds_left ? *join.left : *join.right; }

  // Whether the join reads all of its probe input before it returns a row.
  bool is_blocking(const JoinShape& join) const { return variant.builds_left && join.kind == JoinKind::anti; }

  // An index that fits in memory and reads no outer column is kept from one run to the next.
  double builds_per_run(const JoinShape& join) const {
    const JoinSide& build = build_side(join);
    const bool is_kept = !build.reads_outer_columns && join.model.formulas.hash_table_fits({build.rows, build.width});
    return is_kept ? 1 / join.required.loops : 1;
  }

  // The price of one input's ends and equality keys. The equalities are tested again for each match.
  static Price evaluate_keys(JoinShape& join, std::size_t input, double rows, double matches) {
    const RangeCondition& range = join.range_keys()->condition;
    Vec<ScalarRef> ends{range.low(input).value};
    if (range.high(input).value != ends[0]) ends.push_back(range.high(input).value);
    return join.evaluate(ends, rows) +
           join.evaluate(input == 0 ? JoinShape::Part::left_keys : JoinShape::Part::right_keys, rows + matches);
  }

  const JoinOperator* specialise(JoinShape& join) const override {
    RangeJoin* range = copy();
    range->keys = join.range_keys();
    return range;
  }

  // The executor fetches the first probe row before it builds the index.
  double cost_before(const PhysicalPlan& plan, std::size_t input) const override {
    return input == build_input() ? plan.input(1 - input).cost.startup : 0;
  }
};

inline const bool has_range_join = RangeJoin::enlist();

}  // namespace optimizer
