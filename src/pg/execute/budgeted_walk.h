// The executor node of ir::BudgetedWalk. Each of its two plans has a Limit at or near its top.
#pragma once

#include "pg/execute/two_plans.h"

namespace pg {

// All of these are in units of cost.
struct WalkSettings {
  double budget;          // The work after which the walk has to show progress.
  double safe_cost;       // The cost of the second plan.
  double row_cost;        // The work for each row that a driving scan examines.
  double other_row_cost;  // The same for any other scan of the walk.
  double page_cost;       // The work for each page that any part of the walk visits.
  double read_cost;       // The further work for a page that is not in the buffer pool.
};

extern const CustomScanMethods budgeted_walk_methods;

}  // namespace pg
