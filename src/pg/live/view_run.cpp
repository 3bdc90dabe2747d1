#include "pg/live/view_run.h"

#include "pg/access/partitions.h"
#include "pg/boundary/error_boundary.h"
#include "pg/catalog/table.h"
#include "pg/control/settings.h"
#include "pg/debug/debug.h"
#include "pg/emit/emitter.h"
#include "pg/emit/planned_statement.h"
#include "pg/support/rights.h"
#include "pg/translate/translate.h"
#include "pg/views/read_settings.h"

extern "C" {
#include "executor/executor.h"
#include "partitioning/partdesc.h"
#include "rewrite/rewriteHandler.h"
#include "utils/memutils.h"
#include "utils/rls.h"
}

namespace pg::live {
namespace {

Query* locked(Query* definition) {
  AcquireRewriteLocks(definition, true, false);
  return definition;
}

}  // namespace

Values read_slot(TupleTableSlot* slot, std::span<NullableDatum> values) {
  slot_getallattrs(slot);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = {slot->tts_values[i], slot->tts_isnull[i]};
  return {values.data(), values.size()};
}

void as_owner_of(const ViewState& view, FunctionRef<void()> work) {
  run_as(owner_of(view.id), [&] {
    adopt_settings(view.settings);
    if (const char* reason = why_settings_differ(view.settings))
      ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE), errmsg("%s", reason)));
    if (const auto fallback = run_in_error_boundary(work)) {
      ereport(ERROR,
              (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("materialized view \"%s\" cannot be maintained: %s",
                                                               get_rel_name(view.id), ir::describe(fallback->reason))));
    }
  });
}

ViewRun::ViewRun(Query* definition)
    : statement_(make_planner_global(locked(definition), 0, nullptr)),
      model_(statement_, translate(statement_, definition)) {
  if (model_.refusal != nullptr) elog(ERROR, "a live view can no longer be maintained: %s", model_.refusal);
  // The definition has no policies, and would show its owner the rows that one now hides.
  for (const ir::BlockMember& member : model_.block.members) {
    const ir::Table& table = *member.scan->table;
    if (check_enable_rls(table.id, table.read_as, true) != RLS_ENABLED) continue;
    ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                    errmsg("the view's owner has become subject to the row security of \"%s\"", table.name)));
  }
}

double ViewRun::plan(Rel output) {
  ir::Settings settings = current_settings(/*may_be_parallel=*/false);
  settings.limits_effort = true;
  ir::cascades::Clock clock;
  TableAccess tables(statement_, settings);
  ir::Pipeline pipeline(
      {build(), tables, tables, clock, nullptr, nullptr, ir::make<ServerPartitions>(statement_, tables)}, settings,
      verified(ir::Steering(), build()));
  const ir::PhysicalPlan& best = pipeline.optimize(pipeline.normalize(output), {});
  add_mentioned_relations(statement_);
  Emitter emitter(statement_, tables, pipeline.subqueries(), pipeline.estimator());
  Plan* top = emitter.emit_statement(best, /*scrolls=*/false);
  plan_ = verified(make_planned_statement(statement_.glob, statement_.root->parse, top));
  if (statement_.glob->partition_directory != nullptr) DestroyPartitionDirectory(statement_.glob->partition_directory);
  return top->total_cost;
}

// The rows are pulled, not sent to a receiver, because `visit` may throw. No executor hook sees the query.
void ViewRun::run(FunctionRef<bool(Values)> visit, QueryEnvironment* environment) {
  QueryDesc* execution = CreateQueryDesc(plan_, "the maintenance of a live view", GetActiveSnapshot(), InvalidSnapshot,
                                         None_Receiver, nullptr, environment, 0);
  standard_ExecutorStart(execution, EXEC_FLAG_SKIP_TRIGGERS);
  MemoryContext caller = CurrentMemoryContext;
  MemoryContext row_memory =
      AllocSetContextCreate(execution->estate->es_query_cxt, "live view row", ALLOCSET_DEFAULT_SIZES);
  Vec<NullableDatum> values(execution->tupDesc->natts);
  while (true) {
    MemoryContextSwitchTo(execution->estate->es_query_cxt);
    TupleTableSlot* row = ExecProcNode(execution->planstate);
    if (TupIsNull(row)) break;
    read_slot(row, values);
    MemoryContextReset(row_memory);
    MemoryContextSwitchTo(row_memory);
    if (!visit(values)) break;
  }
  MemoryContextSwitchTo(caller);
  standard_ExecutorFinish(execution);
  standard_ExecutorEnd(execution);
  FreeQueryDesc(execution);
}

}  // namespace pg::live
