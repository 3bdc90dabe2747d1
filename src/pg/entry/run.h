// One run of the optimizer inside the server: its parts, wired together.
#pragma once

#include "pg/access/table_access.h"
#include "pg/boundary/error_boundary.h"
#include "pg/request.h"
#include "pg/support/borrowed_locks.h"
#include "pipeline/pipeline.h"

namespace pg {

class ServerViews;

// What a run takes from the server, and has to give back however it ends.
struct RunResources {
  List* globals = NIL;  // Each PlannerGlobal may hold partitioned tables open.
  BorrowedLocks locks;
};

class Run {
 public:
  Run(const Request& request, RunResources& resources, const ir::Steering& steering, bool with_views = true);

  // The phases, in order.
  Rel normal_form();
  const ir::PhysicalPlan& best_plan(Rel normal_form);
  PlannedStmt* emit(const ir::PhysicalPlan& plan);

  Statement& statement() { return statement_; }
  ir::Estimator& estimator() { return pipeline_.estimator(); }
  ir::Pipeline& pipeline() { return pipeline_; }

  ServerViews* views() { return views_; }  // Null if none may be used.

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
  Query* select_;  // The query itself, or the rows of an INSERT.
  TableAccess tables_;
  ServerViews* views_;
  ir::Pipeline pipeline_;
};

// Hands `use` a Run, under the guard.
std::optional<Fallback> with_run(const Request& request, const ir::Steering& steering, FunctionRef<void(Run&)> use);

}  // namespace pg
