// Merges two inputs that are sorted by the join's keys, and keeps the left input's order. A full join may have no keys:
// merging on none is the executor's only way to run `FULL JOIN ... ON true`.
#pragma once

#include <algorithm>

#include "physical/join_operator.h"

namespace optimizer {

class MergeJoin final : public PhysicalJoin<MergeJoin> {
 public:
  struct Variant {};
  static constexpr Variant variants[] = {{}};

  using PhysicalJoin::PhysicalJoin;

  const char* name() const override { return "merge"; }
  String text(const Builder& build, const PhysicalPlan& plan) const override { return labelled(name(), build, plan); }

  // Sorting both inputs loses to hashing, unless an order is required anyway or the inputs may come sorted.
  bool is_promising(JoinShape& join) const override {
    const bool can_hash = join.hash_keys > 0 && join.enabled().hash_join;
    return !can_hash || !join.required.order.empty() || join.may_come_sorted();
  }

  bool delivers(JoinShape& join) const override {
    const bool is_full = join.kind == JoinKind::full;
    if (join.correlation != Correlation::none || (is_full && !join.required.is_plain())) return false;
    const MergeKeys* found = join.merge_keys();
    if (found == nullptr) return false;
    return is_full ? std::ranges::all_of(found->residual, &Scalar::is_literal) : !found->clauses.empty();
  }

  JoinInputs requirements(JoinShape& join) const override {
    Required right = join.required.all_rows().ordered_by(join.merge_keys()->right);
    right.fraction = join.required.fraction;
    return {read_in_part(join, 0, join.required.ordered_by(join.merge_keys()->left)), read_in_part(join, 1, right)};
  }

  Price cost(JoinShape& join) const override {
    const MergeKeys& found = *join.merge_keys();
    const double input_rows =
        join.per_process(join.left->rows) * fraction_read(join, 0) + join.right->rows * fraction_read(join, 1);
    double matches = join.per_process(join.rows);
    if (!found.residual.empty()) matches = std::max(matches, join.key_matches() / join.processes());
    return streaming(join.model.formulas.merge_join(input_rows, double(found.clauses.size()), matches)) +
           join.evaluate(found.residual, matches);
  }

  bool is_enabled(const JoinShape& join) const override { return join.enabled().merge_join; }

  Variant variant;
  const MergeKeys* keys = nullptr;

 private:
  // The join ends with the keys of one input, unless it has to return the other input's rows that have no match.
  static double fraction_read(JoinShape& join, std::size_t input) {
    const bool keeps_unmatched =
        join.kind == JoinKind::full || (input == 0 && (join.kind == JoinKind::left || join.kind == JoinKind::anti));
    if (keeps_unmatched) return 1;
    // Newer rows than the statistics know of may have higher keys.
    return std::lerp(join.merge_keys()->overlap[input], 1.0, join.costs().risk.chance_of_later_keys);
  }

  static InputUse read_in_part(JoinShape& join, std::size_t input, Required required) {
    const double fraction = fraction_read(join, input);
    if (round_fraction(fraction) == 1) return {required};
    required.fraction = round_fraction(fraction * required.fraction);
    return {.required = required, .mode = InputUse::streamed, .expected_fraction = fraction};
  }

  const JoinOperator* specialise(JoinShape& join) const override {
    MergeJoin* merge = copy();
    merge->keys = join.merge_keys();
    return merge;
  }

  double cost_before(const PhysicalPlan& plan, std::size_t input) const override {
    return input == 0 ? 0 : plan.input(0).cost.startup;
  }
};

inline const bool has_merge_join = MergeJoin::enlist();

}  // namespace optimizer
