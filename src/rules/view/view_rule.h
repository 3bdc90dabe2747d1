// What the three sets of view rules share. views/substitute.h says what may be done to a view's rows.
#pragma once

#include "rule_api/registry.h"
#include "views/matcher.h"

namespace optimizer {

template <views::RuleSet rule_set>
struct ViewRule final : Rule {
  Pattern pattern() const override { return match<Output, Aggregate, SetOp>(); }
  bool check(Rel, RuleContext& context) const override { return context.views != nullptr; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    for (const Rel draft : context.views->alternatives(rel, rule_set)) out.add_unnormalized(draft);
  }
};

// A view's plan is usually far cheaper than any other, and so gives the search a tight bound if it comes first.
constexpr int view_promise = 10;

}  // namespace optimizer
