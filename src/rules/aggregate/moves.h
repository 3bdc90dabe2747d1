// Keeps an aggregate from being moved back and forth.
#pragma once

#include "rule_api/registry.h"

namespace optimizer {

// The rules that move an aggregate across a join or a union. A rule suppresses them on its result where a further move
// would undo or repeat its work.
inline const RuleMask& aggregate_moves() {
  static const RuleMask rules =
      rules_named({"AggregateBelowJoin", "AggregateBelowUnion", "AggregateJoinInputs", "PullAggregateAboveJoin"});
  return rules;
}

}  // namespace optimizer
