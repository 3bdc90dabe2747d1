// The implementation of all three view rules, which add the matcher's alternatives to the memo. views/substitute.h says
// how a query is computed from a view's rows.
#pragma once

#include "rule_api/registry.h"
#include "stats/estimator.h"
#include "views/matcher.h"

namespace optimizer {

template <views::RuleSet rule_set>
struct ViewRule final : Rule {
  Pattern pattern() const override { return match<Output, Aggregate, SetOp>(); }
  bool check(Rel, RuleContext& context) const override { return context.views != nullptr; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    // A view's freshness is checked table by table, now and again at each execution. A correlated block may run any
    // number of times for one check.
    const auto repays_check = [&](Rel block, std::size_t tables) {
      const CostParameters::Effort& effort = context.settings.costs.effort;
      const double cost = (static_cast<double>(tables) - effort.free_freshness_checks) * effort.freshness_check_cost;
      return context.is_wanted(cost <= 0 || !block->outer.empty() || cost < context.estimator.rough_cost(block));
    };
    for (const Rel alternative : context.views->alternatives(rel, rule_set, repays_check))
      out.add_unnormalized(alternative);
  }
};

// The view rules fire early: a view's plan is usually far cheaper than any other, and so gives a tight cost bound.
constexpr int view_priority = 10;

}  // namespace optimizer
