#include "pg/entry/view_start.h"

#include "pg/control/settings.h"
#include "pg/debug/experiments.h"
#include "pg/live/catch_up.h"

extern "C" {
#include "executor/executor.h"
#include "nodes/params.h"
}

namespace pg {
namespace {

// A new environment with the transition tables that the plan reads. The caller's own may outlive the execution.
QueryEnvironment* extensible_copy(QueryEnvironment* environment, const PlannedStmt* plan) {
  QueryEnvironment* copy = create_queryEnv();
  for (const RangeTblEntry* entry : each<RangeTblEntry>(plan->rtable)) {
    const EphemeralNamedRelation rows =
        entry->rtekind == RTE_NAMEDTUPLESTORE ? get_ENR(environment, entry->enrname) : nullptr;
    if (rows != nullptr && get_ENR(copy, entry->enrname) == nullptr) register_ENR(copy, rows);
  }
  return copy;
}

}  // namespace

ViewStart start_views(const PlannedStmt* own, Snapshot snapshot, QueryEnvironment* environment, bool may_lag,
                      BorrowedLocks& locks) {
  const ViewPlan views = *attached_view_plan(own);
  const char* obstacle = why_unusable(views, snapshot, may_lag, locks);
  const auto live_views = static_cast<double>(std::ranges::count(views.uses, true, &ViewUse::is_live));
  if (obstacle != nullptr || live_views == 0) return {obstacle, environment};

  const double saved = std::max(0.0, own->planTree->total_cost - views.plan->planTree->total_cost);
  const double budget = view_settings().ignores_cost
                            ? INFINITY
                            : (saved + chosen_cost_parameters().effort.free_pending_cost) / live_views;
  environment = extensible_copy(environment, views.plan);
  for (const ViewUse& use : views.uses) {
    if (use.is_live && obstacle == nullptr) obstacle = live::catch_up(use.view, snapshot, budget, environment);
  }
  return {obstacle, environment};
}

// Every function that runs a statement says so in the context of errors. The protocol itself adds only the parameters.
bool answers_client(const QueryDesc* execution, int flags) {
  if (execution->dest->mydest == DestIntoRel) return false;
  if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0) return true;
  for (const ErrorContextCallback* context = error_context_stack; context != nullptr; context = context->previous) {
    if (context->callback != ParamsErrorCallback) return false;
  }
  return true;
}

}  // namespace pg
