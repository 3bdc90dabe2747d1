// The test of size that the explorations share which have a join planned again in another form.
#pragma once

#include "rule_api/rule.h"
#include "stats/estimator.h"

namespace optimizer {

// Whether the relation has enough rows to repay that.
inline bool is_worth_replanning(RuleContext& context, Rel rel) {
  return context.estimator.rows(rel) >= context.promise().rows_to_replan;
}

}  // namespace optimizer
