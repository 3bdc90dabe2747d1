// A LIMIT with two plans. The first is a *walk*: it streams its rows, and ends early if they come as often as
// estimated. It runs on a budget of work while its rows are held back. If the budget runs out, they are dropped, and
// the second, *safe* plan runs instead, which costs the same wherever the rows lie.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class BudgetedWalk final : public Physical<BudgetedWalk> {
 public:
  BudgetedWalk(double budget, double safe_cost, double row_cost, bool expects_switch)
      : budget(budget), safe_cost(safe_cost), row_cost(row_cost), expects_switch_(expects_switch) {}

  const char* name() const override { return "budgeted-walk"; }
  String text(const Builder&, const PhysicalPlan&) const override { return name(); }

  bool delivers(const Costing& costing) const override { return costing.required.distribution == Distribution::single; }

  // If the estimates are right, only one input runs to its end.
  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required, InputUse::consumed, expects_switch_ ? 0.0 : 1.0},
            {costing.required, InputUse::consumed, expects_switch_ ? 1.0 : 0.0}};
  }

  Price cost(Costing& costing) const override {
    const double holding = costing.rows() * costing.costs().cpu_tuple;
    return streaming(expects_switch_ ? budget : holding).up_front();
  }

  bool is_parallel_safe() const override { return false; }

  double budget;     // The work after which the walk goes on only if its progress so far says that it will win.
  double safe_cost;  // The cost of the safe plan.
  double row_cost;   // The work that each row of the walked table counts as, apart from the pages that it takes.

 private:
  bool expects_switch_;
};

}  // namespace optimizer
