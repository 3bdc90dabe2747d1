#include "pg/entry/run.h"

#include "ir/properties.h"
#include "pg/access/partitions.h"
#include "pg/control/settings.h"
#include "pg/debug/debug.h"
#include "pg/debug/experiments.h"
#include "pg/emit/emitter.h"
#include "pg/emit/planned_statement.h"
#include "pg/entry/screen.h"
#include "pg/translate/translate.h"
#include "pg/views/server_views.h"
#include "pipeline/hinted_search.h"
#include "pipeline/plan_hints.h"

extern "C" {
#include "access/transam.h"
#include "partitioning/partdesc.h"
#include "pgtime.h"
}

namespace pg {
namespace {

bool may_read_views(const Request& request, BorrowedLocks& locks) {
  return any_view_is_enabled() && why_views_are_off(request) == nullptr && try_lock_store(locks);
}

class ObservedRowSource final : public ir::RowCountSource {
 public:
  explicit ObservedRowSource(Span<ObservedRows> observed) : observed_(observed) {}

  std::optional<double> rows(ir::RelationKey key) override {
    const auto found = std::ranges::find(observed_, key.shape, &ObservedRows::shape);
    return found == observed_.end() ? std::nullopt : std::optional(found->rows);
  }

 private:
  Span<ObservedRows> observed_;
};

ir::RowCountSource* supplied_rows(const Request& request) {
  return request.observed.empty() ? assumed_rows() : ir::make<ObservedRowSource>(request.observed);
}

PlannerGlobal* new_global(const Request& request, RunResources& resources) {
  PlannerGlobal* glob = make_planner_global(request.query, request.cursor_options, request.bound_params);
  resources.globals = lappend(resources.globals, glob);
  return glob;
}

ir::Settings hinted_settings(Statement& statement, Span<ir::hints::Hint*> hints) {
  ir::Settings settings = current_settings(statement.glob->parallelModeOK);
  if (!hints.empty()) fit_to_hints(settings, *ir::make<ir::hints::Guide>(statement.build, hints));
  return settings;
}

std::optional<Fallback> run_once(const Request& request, const ir::Steering& steering, FunctionRef<void(Run&)> use) {
  RunResources resources;
  const std::optional<Fallback> fallback =
      run_in_error_boundary([&] { use(*ir::make<Run>(request, resources, steering)); });
  for (const PlannerGlobal* glob : each<PlannerGlobal>(resources.globals)) {
    if (glob->partition_directory != nullptr) DestroyPartitionDirectory(glob->partition_directory);
  }
  resources.locks.release();
  return fallback;
}

}  // namespace

Run::Run(const Request& request, RunResources& resources, const ir::Steering& steering, bool with_views)
    : request_(request),
      resources_(resources),
      steering_(steering),
      statement_(new_global(request, resources)),
      settings_(hinted_settings(statement_, steering.hints)),
      tables_(statement_, settings_),
      views_(with_views && !is_bound_by_hints() && may_read_views(request, resources.locks)
                 ? ir::make<ServerViews>(statement_, resources.locks)
                 : nullptr),
      pipeline_({statement_.build, tables_, tables_, clock_, views_ != nullptr ? &views_->matcher() : nullptr,
                 supplied_rows(request), ir::make<ServerPartitions>(statement_, tables_)},
                settings_, verified(steering, statement_.build)) {
  statement_.writes = request.query->commandType != CMD_SELECT;
  statement_.root->parse->querySource = request.query->querySource;
  // A cursor may be read only in part, and WHERE CURRENT OF needs the row that its scan is on.
  if ((request.cursor_options & CURSOR_OPT_FAST_PLAN) != 0) settings_.adaptive = false;
}

Rel Run::normal_form() { return pipeline_.normalize(translate(statement_, request_.query)); }

const ir::PhysicalPlan& Run::best_plan(Rel normal_form) {
  const bool starts_fast = (request_.cursor_options & CURSOR_OPT_FAST_PLAN) != 0;
  // Nothing tells the planner that PL/pgSQL's SELECT INTO will fetch only one row, or that a portal of the extended
  // protocol will be named in WHERE CURRENT OF.
  const bool is_select = request_.query->commandType == CMD_SELECT;
  return pipeline_.optimize(normal_form, {.fraction = ir::round_fraction(starts_fast ? cursor_tuple_fraction : 1.0),
                                          .may_stop_early = is_select,
                                          .needs_position = is_select && may_end_in_plain_scan(request_.query)});
}

PlannedStmt* Run::emit_statement(const ir::PhysicalPlan& plan) {
  add_mentioned_relations(statement_);
  mentioned_entries_ = list_length(statement_.glob->finalrtable);
  Emitter emitter(statement_, tables_, pipeline_.subqueries(), pipeline_.estimator());
  Plan* top = emitter.emit_statement(plan, (request_.cursor_options & CURSOR_OPT_SCROLL) != 0);
  if (request_.query->commandType == CMD_SELECT) label_outputs(top, request_.query);
  PlannedStmt* result = verified(make_planned_statement(statement_.glob, request_.query, top));
  // The plan cache weighs a custom plan's cost against the generic plan's, and knows only the stock planner's time.
  if (request_.bound_params != nullptr && request_.bound_params->numParams > 0)
    top->total_cost += pipeline_.search().planning_cost();
  attach_relations(result, emitter.relations());
  attach_reliances(result, statement_.reliances, request_);
  return result;
}

// Plans the statement again without materialized views. This takes a second Run, because the subqueries of the two
// plans need separate subplans and Params.
Run::PlanOfRun Run::plan_without_views() {
  ir::Steering unwatched = steering_;
  unwatched.tracer = nullptr;
  // What becomes of the hints in this second run is not reported.
  Vec<ir::hints::Hint*> copies;
  for (const ir::hints::Hint* hint : steering_.hints) copies.push_back(ir::make<ir::hints::Hint>(*hint));
  unwatched.hints = ir::keep(copies);
  Run* plain = ir::make<Run>(request_, resources_, unwatched, false);
  return {plain, &plain->best_plan(plain->normal_form())};
}

// If the best plan reads materialized views, the result is a plan over the tables with the best plan attached to it.
// Live views seldom send a reader to the tables, so behind them the stock planner's plan saves a second search.
PlannedStmt* Run::emit(const ir::PhysicalPlan& plan, PlannedStmt* stock) {
  own_plan_ = {this, &plan};
  if (views_ == nullptr) return emit_statement(plan);
  PlanOfRun plain = views_->matcher().has_claimed_a_filter() ? plan_without_views() : PlanOfRun();
  if (plain.run != nullptr && plain.plan->goal <= plan.goal) {
    own_plan_ = plain;
    return plain.run->emit_statement(*plain.plan);
  }

  ViewPlan views{emit_statement(plan)};
  views.uses = ir::keep(views_->settle(views.plan, mentioned_entries_));
  if (views.uses.empty()) return views.plan;
  for (const ViewUse& use : views.uses) views.indexes = list_concat(views.indexes, valid_indexes_of(use.view));
  views.returns_one_row = plan.rel->properties().max_rows <= 1;
  views.time_zone = statement_.catalog.calendar().has_assumed_time_zone() ? pg_get_timezone_name(session_timezone) : "";
  if (stock != nullptr && plain.run == nullptr && std::ranges::all_of(views.uses, &ViewUse::is_live)) {
    views.functions = statement_.catalog.called_functions();
    attach_view_plan(stock, views);
    return stock;
  }
  if (plain.run == nullptr) plain = plan_without_views();
  own_plan_ = plain;
  PlannedStmt* result = plain.run->emit_statement(*plain.plan);
  views.functions = plain.run->statement_.catalog.called_functions();
  // Add the built-in functions of the plan with views, because a roll-up introduces calls of its own. Any other
  // function that this run has seen is either in the query, and so already listed, or never called.
  const List* own = statement_.catalog.called_functions();
  for (int i = 0; i < list_length(own); ++i) {
    if (list_nth_oid(own, i) < FirstGenbkiObjectId)
      views.functions = list_append_unique_oid(views.functions, list_nth_oid(own, i));
  }
  attach_view_plan(result, views);
  return result;
}

const char* Run::plan_hint() const {
  return pstrdup(ir::plan_hint(own_plan_.run->pipeline_.search(), *own_plan_.plan).c_str());
}

std::optional<Fallback> with_run(const Request& request, const ir::Steering& steering, FunctionRef<void(Run&)> use) {
  const auto count_withdrawn = [&] {
    return std::ranges::count_if(steering.hints,
                                 [](const ir::hints::Hint* hint) { return hint->objection != nullptr; });
  };
  while (true) {
    const auto withdrawn = count_withdrawn();
    const std::optional<Fallback> fallback = run_once(request, steering, use);
    if (!fallback || count_withdrawn() == withdrawn) return fallback;
  }
}

}  // namespace pg
