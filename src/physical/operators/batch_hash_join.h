// A hash join over batches, of any kind. It builds on the right or, for an outer, semi or anti join, on the left. Below
// a Gather, each process builds its own table from all the rows.
#pragma once

#include "physical/batching.h"
#include "physical/operators/hash_join.h"

namespace optimizer {

class BatchHashJoin final : public PhysicalJoin<BatchHashJoin> {
 public:
  struct Variant {
    bool builds_left;
  };
  static constexpr Variant variants[] = {{.builds_left = false}, {.builds_left = true}};

  using PhysicalJoin::PhysicalJoin;

  const char* name() const override { return variant.builds_left ? "batch-right-hash" : "batch-hash"; }
  String text(const Builder& build, const PhysicalPlan& plan) const override { return labelled(name(), build, plan); }
  bool can_return_batches() const override { return true; }

  bool is_promising(JoinShape& join) const override {
    return join.left->rows + join.right->rows >= join.costs().promise.rows_for_batches;
  }

  bool delivers(JoinShape& join) const override {
    if (!join.model.settings.batch || join.hash_keys == 0 || join.correlation != Correlation::none ||
        !may_work_ahead(join.required) || join.left->is_volatile || join.right->is_volatile)
      return false;
    if (variant.builds_left && (join.kind == JoinKind::inner || join.kind == JoinKind::full)) return false;
    // A process cannot tell from its own part of the probe input whether a build row has a match.
    return !join.required.is_partial() || !returns_build_rows(join);
  }

  JoinInputs requirements(JoinShape& join) const override {
    const Required required = join.required.in(Format::batches);
    const InputUse probe{required, is_blocking(join) ? InputUse::consumed : InputUse::streamed};
    const InputUse build{required.all_rows(), InputUse::consumed, builds_per_run(join)};
    return variant.builds_left ? JoinInputs{build, probe} : JoinInputs{probe, build};
  }

  Price cost(JoinShape& join) const override {
    using Part = JoinShape::Part;
    const Formulas& formulas = join.model.formulas;
    const JoinSide& probing = variant.builds_left ? *join.right : *join.left;
    const Size probe{join.per_process(probing.rows), probing.width};
    const Size build{build_side(join).rows, build_side(join).width};
    const double matches = hash_matches_visited(join, variant.builds_left, probe.rows);
    const double builds = builds_per_run(join);

    const Cost whole = formulas.batch_hash_join({probe, build, matches, join.hash_keys});
    Price price{{whole.startup * builds, whole.total - whole.startup * (1 - builds)}};
    const auto evaluate = [&](Part part, double calls) {
      Price each = join.evaluate(part, calls);
      each.expected.total =
          each.expected.startup + calls * formulas.in_batches((each.expected.total - each.expected.startup) / calls);
      return each;
    };
    price += evaluate(variant.builds_left ? Part::right_keys : Part::left_keys, probe.rows) +
             evaluate(variant.builds_left ? Part::left_keys : Part::right_keys, build.rows * builds) +
             evaluate(Part::residual, matches);
    if (join.has_residual) price += risk_of_repeated_keys(join, variant.builds_left);
    const double width = join.left->width + (returns_right(join.kind) ? join.right->width : 0);
    return (is_blocking(join) ? price.up_front() : price) +
           batch_overhead(join.model, join.required, {join.per_process(join.rows), width});
  }

  bool is_enabled(const JoinShape& join) const override { return join.enabled().hash_join; }

  std::size_t build_input() const { return variant.builds_left ? 0 : 1; }
  // Whether to read the first batch of the probe input before building, in case there is none.
  bool probes_first(const PhysicalPlan& plan) const {
    return plan.input(1 - build_input()).cost.startup < plan.input(build_input()).cost.total;
  }

  Variant variant{};

 private:
  const JoinSide& build_side(const JoinShape& join) const { return variant.builds_left ? *join.left : *join.right; }
  bool returns_build_rows(const JoinShape& join) const { return variant.builds_left || join.kind == JoinKind::full; }
  bool is_blocking(const JoinShape& join) const { return variant.builds_left && !returns_right(join.kind); }

  // A table is kept from one run to the next if it fits, reads no outer column, and has no marks of matches.
  double builds_per_run(const JoinShape& join) const {
    const JoinSide& build = build_side(join);
    const bool is_kept = !build.reads_outer_columns && !returns_build_rows(join) &&
                         join.model.formulas.batch_table_fits({build.rows, build.width});
    return is_kept ? 1 / join.required.loops : 1;
  }

  double cost_before(const PhysicalPlan& plan, std::size_t input) const override {
    if (input == build_input()) return probes_first(plan) ? plan.input(1 - input).cost.startup : 0;
    return probes_first(plan) ? 0 : plan.input(build_input()).cost.total;
  }
};

inline const bool has_batch_hash_join = BatchHashJoin::enlist();

}  // namespace optimizer
