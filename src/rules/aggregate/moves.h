// Keeps an aggregate from being moved back and forth.
#pragma once

#include "rule_api/registry.h"

namespace optimizer {

// The rules that move an aggregate across a join or a union. None is to fire on an aggregate that one of them has made.
inline const RuleMask& aggregate_moves() {
  static const RuleMask rules =
      rules_named({"AggregateBelowJoin", "AggregateBelowUnion", "AggregateJoinInputs", "PullAggregateAboveJoin"});
  return rules;
}

}  // namespace optimizer
