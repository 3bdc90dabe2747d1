// A part of the statement that the stock planner plans for us: the scan of one table or, as a last resort, a whole
// query block.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

class StockPlan {
 public:
  // Plans `query` as far as its paths, and modifies it in doing so. `params` are the Params in it that our part of the
  // plan sets. `fraction` is the stock planner's `tuple_fraction`. `parent` is the enclosing query level, if not an
  // empty one.
  StockPlan(Statement& statement, Query* query, Span<Param*> params, double fraction, PlannerInfo* parent = nullptr);

  PlannerInfo* root() const { return root_; }
  RelOptInfo* final_rel() const;

  // Turns one of the paths into an executable plan, with its references set. It can be called only once per StockPlan.
  Plan* finish(Path* path);
  bool is_finished() const { return finished_; }

 private:
  Statement& statement_;
  PlannerInfo* root_;
  bool finished_ = false;
  // The range of `glob->subplans` that planning the query added, for example for a row-security policy. Those plans are
  // held in `subplans_` until `finish`, so that an unused StockPlan leaves none in the statement.
  int first_subplan_;
  int end_subplan_;
  List* subplans_ = NIL;
};

}  // namespace pg
