// The executor nodes of ir::AdaptiveJoin and ir::OuterRows.
//
// Each of the join's two plans has one Outer Rows node. That of the first plan owns the buffer and the plan that fills
// it. The nodes find each other through a Param, as a Recursive Union and its WorkTable Scan do. Both Outer Rows nodes
// list that Param in their `custom_exprs`, so that the nodes above them are rescanned when the join marks it as
// changed.
#pragma once

#include "pg/execute/two_plans.h"

namespace pg {

struct AdaptiveJoinSettings {
  int64 threshold;    // The most outer rows that count as few.
  int param;          // The id of the Param.
  bool expects_many;  // The first plan is the one for many outer rows.
};

// A flag that is set while the join of this Outer Rows node runs its first plan. Only then may the outer plan return
// batches in place of rows.
const bool* first_plan_is_chosen(PlanState* outer_rows);

extern const CustomScanMethods adaptive_join_methods;
extern const CustomScanMethods outer_rows_methods;

}  // namespace pg
