// A piece of a statement that the server plans: the scan of one table or, as a last resort, a whole query block.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

class StockPlan {
 public:
  // `params` are set by our part of the plan. The planner takes `query` apart.
  StockPlan(Statement& statement, Query* query, Span<Param*> params, double fraction);

  PlannerInfo* root() const { return root_; }
  RelOptInfo* final_rel() const;
  bool has_subplans() const { return first_subplan_ != end_subplan_; }

  // Makes the executable plan, with its references fixed. That works only once.
  Plan* finish(Path* path);
  bool is_finished() const { return finished_; }

 private:
  PlannerInfo* root_;
  bool finished_ = false;
  // The subplans that it made, say for a row-security policy. They stay out of the statement until it is finished.
  int first_subplan_;
  int end_subplan_;
  List* subplans_ = NIL;
};

}  // namespace pg
