#include "pg/run.h"

#include "pg/debug/debug.h"
#include "pg/emit/emitter.h"
#include "pg/insert.h"
#include "pg/planned_statement.h"
#include "pg/screen.h"
#include "pg/settings.h"
#include "pg/translate/translate.h"
#include "pg/views/guard_plan.h"

extern "C" {
#include "partitioning/partdesc.h"
}

namespace pg {
namespace {

bool may_read_views(const Request& request) {
  return any_view_is_enabled() && why_views_are_off() == nullptr &&
         !may_be_updated_through(request.query, request.cursor_options);
}

}  // namespace

Run::Run(const Request& request, PlannerGlobal* glob, const ir::Steering& steering, bool with_views)
    : request_(request),
      steering_(steering),
      statement_(glob),
      settings_(current_settings(glob->parallelModeOK)),
      select_(request.query->commandType == CMD_INSERT ? rows_to_insert(statement_, request.query) : request.query),
      tables_(statement_),
      views_(with_views && may_read_views(request) ? ir::make<ServerViews>(statement_) : nullptr),
      pipeline_({statement_.build, tables_, tables_, clock_, views_ != nullptr ? &views_->matcher() : nullptr},
                settings_, verified(steering, statement_.build)) {}

Rel Run::normal_form() {
  statement_.queries.push_back(request_.query);
  return pipeline_.normalize(translate(statement_, select_));
}

const ir::PhysicalPlan& Run::best_plan(Rel normal_form) {
  const bool starts_fast = (request_.cursor_options & CURSOR_OPT_FAST_PLAN) != 0;
  return pipeline_.optimize(normal_form, starts_fast ? cursor_tuple_fraction : 1.0);
}

Plan* Run::emit_rows(const ir::PhysicalPlan& plan) {
  Emitter emitter(statement_, tables_, pipeline_.subqueries(), pipeline_.estimator());
  Plan* top = emitter.emit_statement(plan, (request_.cursor_options & CURSOR_OPT_SCROLL) != 0);
  label_outputs(top, select_);
  return top;
}

// A run of its own, as its subqueries need other plans and Params. It adds to the same range table.
Run::PlanOfRun Run::plan_without_views() {
  ir::Steering unwatched = steering_;
  unwatched.tracer = nullptr;
  Run* plain = ir::make<Run>(request_, statement_.glob, unwatched, false);
  return {plain, &plain->best_plan(plain->normal_form())};
}

Plan* Run::emit_rows_with_views(const ir::PhysicalPlan& plan) {
  PlanOfRun plain = views_->matcher().has_claimed_a_filter() ? plan_without_views() : PlanOfRun();
  if (plain.run != nullptr && plain.plan->goal <= plan.goal) {
    views_->settle(NIL);
    return plain.run->emit_rows(*plain.plan);
  }
  const int earlier_entries = list_length(statement_.glob->finalrtable);
  Plan* rows = emit_rows(plan);
  const Vec<ViewUse> uses = views_->settle(list_copy_tail(statement_.glob->finalrtable, earlier_entries));
  if (uses.empty()) return rows;
  if (plain.run == nullptr) plain = plan_without_views();
  Plan* top = guard_plan(statement_, uses, rows, plain.run->emit_rows(*plain.plan));
  label_outputs(top, select_);
  return top;
}

PlannedStmt* Run::emit(const ir::PhysicalPlan& plan) {
  add_mentioned_relations(statement_);
  Plan* top = views_ != nullptr ? emit_rows_with_views(plan) : emit_rows(plan);
  if (select_ != request_.query) top = make_insert_node(statement_, request_.query, top);
  return verified(make_planned_statement(statement_.glob, request_.query, top));
}

std::optional<Fallback> with_run(const Request& request, const ir::Steering& steering, FunctionRef<void(Run&)> use) {
  PlannerGlobal* glob = make_planner_global(request.query, request.cursor_options, request.bound_params);
  const std::optional<Fallback> fallback = run_guarded([&] { use(*ir::make<Run>(request, glob, steering)); });
  if (glob->partition_directory != nullptr) DestroyPartitionDirectory(glob->partition_directory);
  return fallback;
}

}  // namespace pg
