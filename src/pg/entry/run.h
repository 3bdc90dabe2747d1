// One run of the optimizer on one statement. It connects the core's pipeline to the server's catalog, table access,
// views and emission.
#pragma once

#include "pg/access/table_access.h"
#include "pg/boundary/error_boundary.h"
#include "pg/request.h"
#include "pg/support/borrowed_locks.h"
#include "pipeline/pipeline.h"

namespace pg {

class ServerViews;

// The server resources that a run acquires, and that must be released whether it succeeds or falls back.
struct RunResources {
  List* globals = NIL;  // The run's PlannerGlobals. Each may hold partitioned tables open.
  BorrowedLocks locks;
};

class Run {
 public:
  Run(const Request& request, RunResources& resources, const ir::Steering& steering, bool with_views = true);

  // The phases of planning, to be called in this order: translate and rewrite, search, and build the PlannedStmt.
  Rel normal_form();
  const ir::PhysicalPlan& best_plan(Rel normal_form);
  // `stock` is the stock planner's plan for the statement, if one has been made.
  PlannedStmt* emit(const ir::PhysicalPlan& plan, PlannedStmt* stock = nullptr);

  // After `emit`: the `Plan` hint that brings back the statement's own plan, which reads no materialized view. It is in
  // the current memory context.
  const char* plan_hint() const;
  bool is_bound_by_hints() const { return settings_.guide != nullptr && settings_.guide->binds(); }

  Statement& statement() { return statement_; }
  ir::Estimator& estimator() { return pipeline_.estimator(); }
  ir::Pipeline& pipeline() { return pipeline_; }

  ServerViews* views() { return views_; }  // Null if the run may not use materialized views.

 private:
  struct PlanOfRun {
    Run* run = nullptr;
    const ir::PhysicalPlan* plan = nullptr;
  };

  PlannedStmt* emit_statement(const ir::PhysicalPlan& plan);
  PlanOfRun plan_without_views();

  const Request& request_;
  RunResources& resources_;
  ir::Steering steering_;
  ir::cascades::Clock clock_;
  Statement statement_;
  ir::Settings settings_;
  TableAccess tables_;
  ServerViews* views_;
  ir::Pipeline pipeline_;
  PlanOfRun own_plan_;
  int mentioned_entries_ = 0;
};

// Creates a Run inside the error boundary, passes it to `use`, and releases its resources. Returns the reason if the
// run fell back. A run that withdraws a hint gives up before it has a plan, and `use` is then called with another.
std::optional<Fallback> with_run(const Request& request, const ir::Steering& steering, FunctionRef<void(Run&)> use);

}  // namespace pg
