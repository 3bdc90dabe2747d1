// What the rules that split an aggregate share. The partial step yields transition states, and the final one combines
// them.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

struct Phases {
  Aggregate partial;
  Aggregate final;
};

// Whether every call may be split at least that freely.
bool can_split(const Aggregate& aggregate, AggregateProperties::Split where = AggregateProperties::Split::anywhere);
Phases split_phases(Builder& build, const Aggregate& aggregate, AggregatePhase partial_phase);

// Carries the keys that the others determine in `input`, the widest first. One key always stays: without keys an
// aggregate returns a row even for no input.
void reduce_keys(const Builder& build, Aggregate& aggregate, Rel input);

// About a millisecond of work.
constexpr double rows_worth_rewriting = 5000;

// Whether a join is large enough to repay planning it a second time in another form.
bool is_worth_rewriting(RuleContext& context, Rel join);

}  // namespace optimizer
