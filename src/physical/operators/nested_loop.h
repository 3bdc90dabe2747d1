// Reads its whole right input for each left row, either by running it again or from a Material node. It keeps the left
// input's order, and can run any join but a full one.
#pragma once

#include <algorithm>

#include "physical/join_operator.h"

namespace optimizer {

class NestedLoop final : public PhysicalJoin<NestedLoop> {
 public:
  enum class Variant : std::uint8_t { rescanning, materializing };
  static constexpr Variant variants[] = {Variant::rescanning, Variant::materializing};

  using PhysicalJoin::PhysicalJoin;

  const char* name() const override { return "nested-loop"; }
  String text(const Builder& build, const PhysicalPlan& plan) const override {
    return labelled(materializes() ? "nested-loop with material" : name(), build, plan);
  }

  // Comparing every pair of two sizeable inputs loses to hashing, unless an order or a fast start is wanted.
  bool is_promising(JoinShape& join) const override {
    const bool can_hash = join.hash_keys > 0 && join.enabled().hash_join;
    return !can_hash || !join.required.order.empty() || join.required.fraction < 1 ||
           std::min(join.per_process(join.left->rows), join.right->rows) < join.costs().promise.rows_to_hash;
  }

  bool delivers(JoinShape& join) const override {
    if (join.correlation != Correlation::none || join.kind == JoinKind::full || !join.passed_to_left()) return false;
    if (worst_case_loops(join) <= 1) return !materializes();
    // A volatile right input must run only once, or each left row would see other values.
    return join.right->is_volatile ? materializes() : !materializes() || join.enabled().material;
  }

  JoinInputs requirements(JoinShape& join) const override {
    InputUse right{join.required.all_rows(), InputUse::repeated};
    right.required.may_stop_early = may_abandon_right(join);
    if (!materializes()) {
      right.runs = join.per_process(join.left->rows);
      right.risk_factor = worst_case_loops(join) / right.runs;
    }
    return {InputUse{*join.passed_to_left()}, right};
  }

  // The work is the product of the inputs' rows, so underestimating the left rows is very expensive. The risk premium
  // is the further cost of the worst case.
  Price cost(JoinShape& join) const override {
    const Formulas& formulas = join.model.formulas;
    const Size right{join.right->rows, join.right->width};
    const auto own_work = [&](double loops) {
      return formulas.nested_loop(loops, join.per_process(join.rows)) + loops * right.rows * join.costs().cpu_operator +
             (materializes() ? formulas.material(right, loops) : 0);
    };
    const double expected = join.per_process(join.left->rows);
    const double worst = worst_case_loops(join);
    const Price testing = join.evaluate(JoinShape::Part::whole, expected * right.rows);
    Price price = streaming(own_work(expected)) + testing;
    const Cost tests = testing.expected + testing.risk;
    price.risk.total += own_work(worst) - own_work(expected) + (tests.total - tests.startup) * (worst / expected - 1);
    return price;
  }

  bool is_enabled(const JoinShape& join) const override { return join.enabled().nested_loop; }

  bool materializes() const { return variant == Variant::materializing; }

  Variant variant = Variant::rescanning;

 private:
  // A pessimistic count of the left rows in one process, capped by any proven bound.
  static double worst_case_loops(const JoinShape& join) {
    const JoinSide& left = *join.left;
    const double plausible = worst_case_rows(left.rows, left.row_uncertainty, join.costs());
    return join.per_process(std::max(left.rows, std::min(plausible, left.max_rows)));
  }

  double cost_before(const PhysicalPlan& plan, std::size_t input) const override {
    return input == 0 ? 0 : plan.input(0).cost.total;
  }
};

inline const bool has_nested_loop = NestedLoop::enlist();

}  // namespace optimizer
