#include "pg/entry/plan_choice.h"

#include "pg/autopilot/flight.h"
#include "pg/catalog/constraint_reliance.h"
#include "pg/compat/executor.h"
#include "pg/control/settings.h"
#include "pg/entry/hook.h"
#include "pg/entry/replan.h"
#include "pg/entry/view_start.h"
#include "pg/support/attachment.h"
#include "pg/support/plan_reset.h"
#include "pg/variants/variants.h"

extern "C" {
#include "access/parallel.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "lib/ilist.h"
#include "tcop/pquery.h"
#include "utils/memutils.h"
}

namespace pg {
namespace {

ExecutorStart_hook_type next_start = nullptr;
ExecutorRun_hook_type next_run = nullptr;
ExecutorFinish_hook_type next_finish = nullptr;
ExecutorEnd_hook_type next_end = nullptr;

// The state of an execution that runs another plan than the statement's own, may still switch to one, or is
// followed by autopilot. It is freed with the executor's state.
struct Choice {
  enum class Stage : std::uint8_t {
    started,
    awaits_fetch,  // The first fetch will decide whether the plan with views runs.
    answered,      // The plan with views, or a trial, has returned all rows, so the started plan must return none.
  };

  dlist_node link;
  MemoryContextCallback unlink;
  QueryDesc* execution;
  PlannedStmt* own_plan;
  Variant variant;    // The one for its parameters, which may be its own plan.
  double variant_ms;  // What the execution has taken so far, if the variant wants to know.
  bool has_fetched;
  BorrowedLocks locks;
  Stage stage;
  autopilot::Flight* flight;  // Null unless autopilot follows the execution.
};

dlist_head choices = DLIST_STATIC_INIT(choices);

Choice* find_choice(const QueryDesc* execution) {
  for (dlist_node* link = choices.head.next; link != &choices.head; link = link->next) {
    if (as<Choice>(link)->execution == execution) return as<Choice>(link);
  }
  return nullptr;
}

// Returns a copy of `other` with the query id and the invalidation items of `own`. Other extensions identify a
// statement by the first, and our EXPLAIN lines are stored in the second.
PlannedStmt* standing_in_for(const PlannedStmt* own, const PlannedStmt* other) {
  PlannedStmt* copy = flat_copy(other);
  copy->queryId = own->queryId;
  copy->invalItems = own->invalItems;
  return copy;
}

// Whether the execution may stay open while its connection runs other statements, or waits for the client inside a
// transaction. Any views it reads would stay locked and in use meanwhile. That applies to a cursor, a portal of the
// extended protocol, a PL/pgSQL loop, and an SQL function that returns its rows one at a time.
bool may_stay_open(const QueryDesc* execution, int flags) {
  if (execution->dest->mydest == DestSQLFunction) return (flags & EXEC_FLAG_SKIP_TRIGGERS) != 0;
  const Portal portal = ActivePortal;
  return portal != nullptr && portal->status == PORTAL_DEFINED && portal->visible &&
         (portal->name[0] != '\0' || IsTransactionBlock());
}

// CREATE TABLE AS EXECUTE tells its portal where the rows go only when it fetches them.
bool has_unknown_destination(const ViewPlan& views) {
  return ActivePortal != nullptr && ActivePortal->status == PORTAL_DEFINED && !ActivePortal->visible &&
         std::ranges::any_of(views.uses, &ViewUse::may_lag);
}

void choose_plan(Choice& choice, int flags) {
  QueryDesc* execution = choice.execution;
  if (hook_settings().enabled) {
    const auto plan = [&](const Request& request) {
      const autopilot::Stopwatch stopwatch;
      PlannedStmt* made = plan_in_full(request, execution->sourceText).plan;
      if (request.variant_class == 0) choice.variant_ms = stopwatch.elapsed_ms();
      return made;
    };
    const Variant variant = variant_for(choice.own_plan, execution->params, hook_settings().autopilot, plan);
    // A cursor may scroll if its statement's own plan happens to allow that.
    if ((flags & EXEC_FLAG_BACKWARD) == 0 || ExecSupportsBackwardScan(variant.plan->planTree)) choice.variant = variant;
  }
  PlannedStmt* plan = choice.variant.plan;
  choice.flight = autopilot::Flight::prepare(plan, execution, flags);
  // This ends, because each new plan ignores the constraints of at least one more table.
  while (!reliances_hold(plan, execution->snapshot)) plan = plan_again(plan, execution, flags);

  const auto views = (flags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_REWIND)) == 0 ? attached_view_plan(plan) : std::nullopt;
  if (views && (may_stay_open(execution, flags) || has_unknown_destination(*views))) {
    choice.stage = Choice::Stage::awaits_fetch;
  } else if (views) {
    const auto [obstacle, environment] =
        start_views(plan, execution->snapshot, execution->queryEnv, answers_client(execution, flags), choice.locks);
    if (obstacle == nullptr) {
      plan = views->plan;
      execution->queryEnv = environment;
    } else {
      choice.locks.release();
    }
  }
  execution->plannedstmt = standing_in_for(choice.variant.plan, plan);
}

// Runs a part of the execution, and counts its time for autopilot and for the choice of custom plans.
void measured(Choice& choice, FunctionRef<void()> work) {
  const auto followed = [&] { choice.flight != nullptr ? choice.flight->measure(work) : work(); };
  if (choice.variant.choice == nullptr) return followed();
  choice.variant_ms += autopilot::time_of(followed, /*counts_waits=*/false,
                                          [&](double ms) { choice.variant.record(choice.variant_ms + ms); });
}

void start_executor(QueryDesc* execution, int flags) {
  PlannedStmt* own = execution->plannedstmt;
  if (!has_classes(own) && !autopilot::is_followed(own) && attached(own, Attachment::view_plan) == NIL &&
      reliances_hold(own, execution->snapshot))
    return next_start(execution, flags);

  MemoryContext memory = AllocSetContextCreate(CurrentMemoryContext, "optimizer plan", ALLOCSET_SMALL_SIZES);
  MemoryContext caller = MemoryContextSwitchTo(memory);
  auto* choice = new (palloc(sizeof(Choice))) Choice{.execution = execution, .own_plan = own, .variant = {own}};
  choose_plan(*choice, flags);
  MemoryContextSwitchTo(caller);
  measured(*choice, [&] { next_start(execution, flags); });
  if (choice->flight != nullptr) {
    MemoryContextSwitchTo(memory);
    if (choice->flight->take_off()) drop_cached(own);
    MemoryContextSwitchTo(caller);
  }

  MemoryContextSetParent(memory, execution->estate->es_query_cxt);
  choice->unlink = {[](void* link) { dlist_delete(static_cast<dlist_node*>(link)); }, &choice->link, nullptr};
  MemoryContextRegisterResetCallback(memory, &choice->unlink);
  dlist_push_head(&choices, &choice->link);
}

// Runs the plan with views to completion, and sends its rows to the execution's destination. Returns false, having sent
// nothing, if the views cannot be used now.
template <class... Rest>
bool answer_from_views(QueryDesc* execution, const ViewPlan& views, Rest... rest) {
  BorrowedLocks locks;
  const auto [obstacle, environment] = start_views(execution->plannedstmt, execution->snapshot, execution->queryEnv,
                                                   answers_client(execution, 0), locks);
  const bool is_usable = obstacle == nullptr;
  if (is_usable) {
    // Clear the query id, so that pg_stat_statements does not count the inner execution as another statement.
    PlannedStmt* plan = standing_in_for(execution->plannedstmt, views.plan);
    plan->queryId = 0;
    QueryDesc* inner = CreateQueryDesc(plan, execution->sourceText, execution->snapshot, InvalidSnapshot,
                                       execution->dest, execution->params, environment, 0);
    if (execution->totaltime != nullptr) InstrStartNode(execution->totaltime);
    next_start(inner, EXEC_FLAG_SKIP_TRIGGERS);
    next_run(inner, ForwardScanDirection, 0, rest...);
    next_finish(inner);
    const uint64 rows = execution->estate->es_processed = inner->estate->es_processed;
    compat::set_total_processed(execution->estate, rows);
    next_end(inner);
    FreeQueryDesc(inner);
    if (execution->totaltime != nullptr) InstrStopNode(execution->totaltime, static_cast<double>(rows));
  }
  locks.release();
  return is_usable;
}

// An execution that may stay open reads views only if its first fetch asks for all rows, so that the views are closed
// again before the fetch returns.
template <class... Rest>
void fetch(Choice& choice, ScanDirection direction, uint64 count, Rest... rest) {
  QueryDesc* execution = choice.execution;
  if (choice.stage == Choice::Stage::awaits_fetch && ScanDirectionIsForward(direction)) {
    choice.stage = Choice::Stage::started;
    const ViewPlan views = *attached_view_plan(execution->plannedstmt);
    const bool takes_all = count == 0 || (views.returns_one_row && execution->dest->mydest == DestSQLFunction);
    MemoryContext caller = MemoryContextSwitchTo(execution->estate->es_query_cxt);
    if (takes_all && answer_from_views(execution, views, rest...)) choice.stage = Choice::Stage::answered;
    MemoryContextSwitchTo(caller);
    if (choice.stage == Choice::Stage::answered) return;
  }
  next_run(execution, choice.stage == Choice::Stage::answered ? NoMovementScanDirection : direction, count, rest...);
}

bool answer_by_trial(const Choice& choice, uint64 count) {
  QueryDesc* execution = choice.execution;
  MemoryContext caller = MemoryContextSwitchTo(execution->estate->es_query_cxt);
  if (execution->totaltime != nullptr) InstrStartNode(execution->totaltime);
  const bool has_answered = choice.flight->answer_by_trial(count, [&](const Request& request, auto challenger) {
    return plan_challenger(request, execution->sourceText, challenger);
  });
  if (execution->totaltime != nullptr)
    InstrStopNode(execution->totaltime, has_answered ? static_cast<double>(execution->estate->es_processed) : 0);
  MemoryContextSwitchTo(caller);
  return has_answered;
}

// The ExecutorRun hook. `Rest` is the extra argument that it has before 18.
template <class... Rest>
void run_executor(QueryDesc* execution, ScanDirection direction, uint64 count, Rest... rest) {
  Choice* choice = find_choice(execution);
  if (choice == nullptr) return next_run(execution, direction, count, rest...);
  if (choice->flight != nullptr && ScanDirectionIsForward(direction) && answer_by_trial(*choice, count)) {
    choice->stage = Choice::Stage::answered;
    return;
  }
  choice->has_fetched |= choice->stage != Choice::Stage::answered;
  measured(*choice, [&] { fetch(*choice, direction, count, rest...); });
}

void end_executor(QueryDesc* execution) {
  const Choice* choice = find_choice(execution);
  if (IsParallelWorker() && (hook_settings().enabled ? hook_settings().autopilot : hook_settings().observes))
    autopilot::report_worker_time();
  if (choice == nullptr) return next_end(execution);
  if (choice->flight != nullptr) choice->flight->land();
  if (choice->has_fetched) choice->variant.record(choice->variant_ms);
  // Copy what is needed first, because ExecutorEnd frees the Choice. The locks are released afterwards, once the views
  // are closed.
  BorrowedLocks locks = choice->locks.copy();
  PlannedStmt* own = choice->own_plan;
  next_end(execution);
  execution->plannedstmt = own;
  locks.release();
}

}  // namespace

const PlannedStmt* running_in_place_of(const PlannedStmt* own) {
  for (dlist_node* link = choices.head.next; link != &choices.head; link = link->next) {
    if (as<Choice>(link)->own_plan == own || as<Choice>(link)->execution->plannedstmt == own)
      return as<Choice>(link)->variant.plan;
  }
  return own;
}

void install_executor_hooks() {
  next_start = ExecutorStart_hook != nullptr ? ExecutorStart_hook : standard_ExecutorStart;
  next_run = ExecutorRun_hook != nullptr ? ExecutorRun_hook : standard_ExecutorRun;
  next_finish = ExecutorFinish_hook != nullptr ? ExecutorFinish_hook : standard_ExecutorFinish;
  next_end = ExecutorEnd_hook != nullptr ? ExecutorEnd_hook : standard_ExecutorEnd;
  ExecutorStart_hook = start_executor;
  ExecutorRun_hook = run_executor;
  ExecutorEnd_hook = end_executor;
}

}  // namespace pg
