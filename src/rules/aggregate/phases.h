// Helpers for the rules that move an aggregate or plan a join again. algebra/roll_up.h splits aggregates.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

// Carries the keys that the others determine in `input`, the widest first. One key always stays: without keys an
// aggregate returns a row even for no input.
void reduce_keys(const Builder& build, Aggregate& aggregate, Rel input);

// About a millisecond of work.
constexpr double rows_worth_rewriting = 5000;

// Whether a join is large enough to repay planning it a second time in another form.
bool is_worth_rewriting(RuleContext& context, Rel join);

}  // namespace optimizer
