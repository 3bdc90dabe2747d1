// The implementation of all three view rules, which add the matcher's alternatives to the memo. views/substitute.h says
// how a query is computed from a view's rows.
#pragma once

#include "rule_api/registry.h"
#include "views/matcher.h"

namespace optimizer {

template <views::RuleSet rule_set>
struct ViewRule final : Rule {
  Pattern pattern() const override { return match<Output, Aggregate, SetOp>(); }
  bool check(Rel, RuleContext& context) const override { return context.views != nullptr; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    for (const Rel alternative : context.views->alternatives(rel, rule_set)) out.add_unnormalized(alternative);
  }
};

// The view rules fire early: a view's plan is usually far cheaper than any other, and so gives a tight cost bound.
constexpr int view_priority = 10;

}  // namespace optimizer
