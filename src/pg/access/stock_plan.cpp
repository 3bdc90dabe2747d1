#include "pg/access/stock_plan.h"

#include "pg/compat/planner.h"

extern "C" {
#include "foreign/fdwapi.h"
#include "optimizer/pathnode.h"
#include "optimizer/subselect.h"
}

namespace pg {
namespace {

// Whether the path is a foreign scan that its wrapper can run asynchronously, under nodes that the finished plan may
// omit.
bool is_async_capable(Path* path) {
  check_stack_depth();
  if (IsA(path, ProjectionPath)) return is_async_capable(as<ProjectionPath>(path)->subpath);
  if (IsA(path, SubqueryScanPath)) return is_async_capable(as<SubqueryScanPath>(path)->subpath);
  if (IsA(path, AppendPath) && list_length(as<AppendPath>(path)->subpaths) == 1)
    return is_async_capable(nth<Path>(as<AppendPath>(path)->subpaths, 0));
  if (!IsA(path, ForeignPath)) return false;
  const auto ask_wrapper = path->parent->fdwroutine->IsForeignPathAsyncCapable;
  return ask_wrapper != nullptr && ask_wrapper(as<ForeignPath>(path));
}

}  // namespace

StockPlan::StockPlan(Statement& statement, Query* query, Span<Param*> params, double fraction, PlannerInfo* parent)
    : statement_(statement), first_subplan_(list_length(statement.glob->subplans)) {
  if (parent == nullptr) parent = statement.root;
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
  if (IsA(plan, ForeignScan) && is_async_capable(path)) statement_.async_scans.push_back(plan);
  return plan;
}

}  // namespace pg
