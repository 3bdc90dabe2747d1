#include "pg/access/stock_plan.h"

#include "pg/compat/planner.h"

extern "C" {
#include "optimizer/pathnode.h"
#include "optimizer/subselect.h"
}

namespace pg {

StockPlan::StockPlan(Statement& statement, Query* query, Span<Param*> params, double fraction)
    : first_subplan_(list_length(statement.glob->subplans)) {
  PlannerInfo* parent = statement.root;
  if (!params.empty()) {
    // Present the Params as the results of an initplan of the parent, so that the stock planner treats them as valid
    // and parallel-safe. That is true of them: an initplan's values are passed through a Gather, and a nested loop
    // below a Gather sets its Params in each worker.
    parent = flat_copy(parent);
    SubPlan* setter = makeNode(SubPlan);
    for (const Param* param : params) setter->setParam = lappend_int(setter->setParam, param->paramid);
    parent->init_plans = list_make1(setter);
  }
  root_ = compat::plan_subquery(statement.glob, query, parent, fraction);
  end_subplan_ = list_length(statement.glob->subplans);
  for (int i = first_subplan_; i < end_subplan_; ++i) {
    subplans_ = lappend(subplans_, std::exchange(lfirst(list_nth_cell(statement.glob->subplans, i)), nullptr));
  }
}

RelOptInfo* StockPlan::final_rel() const { return fetch_upper_rel(root_, UPPERREL_FINAL, nullptr); }

Plan* StockPlan::finish(Path* path) {
  finished_ = true;
  PlannerGlobal* glob = root_->glob;
  for (int i = first_subplan_; i < end_subplan_; ++i)
    lfirst(list_nth_cell(glob->subplans, i)) = list_nth(subplans_, i - first_subplan_);
  const int before = list_length(glob->subplans);
  Plan* plan = create_plan(root_, path);

  // create_plan may have added further subplans, as it does for MIN and MAX.
  const auto each_subplan = [&](auto action) {
    for (int i = first_subplan_; i < list_length(glob->subplans); ++i) {
      if (i < end_subplan_ || i >= before)
        action(nth<PlannerInfo>(glob->subroots, i), lfirst(list_nth_cell(glob->subplans, i)));
    }
  };
  each_subplan([](PlannerInfo* root, void* subplan) { SS_finalize_plan(root, static_cast<Plan*>(subplan)); });
  // SS_finalize_plan accepts a partial scan only below a Gather, and ours is added later.
  if (path->parallel_workers == 0) SS_finalize_plan(root_, plan);
  // set_plan_references renumbers the AppendRelInfos in place, and this root may still be asked for estimates.
  root_->append_rel_list = deep_copy(root_->append_rel_list);
  plan = set_plan_references(root_, plan);
  each_subplan(
      [](PlannerInfo* root, void*& subplan) { subplan = set_plan_references(root, static_cast<Plan*>(subplan)); });
  return plan;
}

}  // namespace pg
