// Splits an aggregate into a partial step, which yields transition states, and a final one, which combines them.
#pragma once

#include "ir/builder.h"

namespace optimizer {

struct Phases {
  Aggregate partial;
  Aggregate final;
};

bool can_split(const Aggregate& aggregate);
Phases split_phases(Builder& build, const Aggregate& aggregate, AggregatePhase partial_phase);

}  // namespace optimizer
