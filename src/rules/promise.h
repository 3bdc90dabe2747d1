// The size threshold for explorations whose result contains a join that has to be planned again.
#pragma once

#include "rule_api/rule.h"
#include "stats/estimator.h"

namespace optimizer {

// Whether the relation is estimated to have enough rows to repay the planning time of one more alternative.
inline bool is_worth_replanning(RuleContext& context, Rel rel) {
  return context.estimator.rows(rel) >= context.promise().rows_to_replan;
}

}  // namespace optimizer
