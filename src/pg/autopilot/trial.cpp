#include "pg/autopilot/trial.h"

#include <csignal>

#include "pg/autopilot/outline.h"
#include "pg/autopilot/stopwatch.h"
#include "pg/compat/executor.h"
#include "pg/support/rights.h"

extern "C" {
#include "access/xact.h"
#include "executor/tstoreReceiver.h"
#include "jit/jit.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"
}

namespace pg::autopilot {
namespace {

bool is_running = false;
volatile sig_atomic_t is_overdue = 0;
volatile sig_atomic_t was_cancel_pending = 0;  // A user's cancel came just before ours, and must not be taken for it.

TimeoutId trial_timer() {
  static const TimeoutId id = RegisterTimeout(USER_TIMEOUT, [] {
    if (is_overdue == 0) was_cancel_pending = QueryCancelPending;
    is_overdue = 1;
    QueryCancelPending = 1;
    InterruptPending = 1;
  });
  return id;
}

// Whether the error is one that the statement must end with whatever its plan, such as a cancel or a deadlock.
bool concerns_statement(const ErrorData* error) {
  if (error->sqlerrcode == ERRCODE_QUERY_CANCELED) {
    return is_overdue == 0 || was_cancel_pending != 0 ||
           (error->message_id != nullptr && strstr(error->message_id, "timeout") != nullptr);
  }
  const int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);
  return category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
         error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE;
}

[[noreturn]] void give_up() {
  is_overdue = 1;
  ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED), errmsg("the trial has run out of time")));
}

// About the least time that JIT compilation takes. It cannot be interrupted.
double compile_ms(const PlannedStmt* plan) {
  if ((plan->jitFlags & PGJIT_PERFORM) == 0) return 0;
  return (plan->jitFlags & (PGJIT_OPT3 | PGJIT_INLINE)) != 0 ? 100 : 10;
}

void send_rows(Tuplestorestate* rows, QueryDesc* execution) {
  DestReceiver* destination = execution->dest;
  TupleTableSlot* row = MakeSingleTupleTableSlot(execution->tupDesc, &TTSOpsMinimalTuple);
  uint64 sent = 0;
  destination->rStartup(destination, CMD_SELECT, execution->tupDesc);
  while (tuplestore_gettupleslot(rows, /*forward=*/true, /*copy=*/false, row) &&
         destination->receiveSlot(row, destination)) {
    ++sent;
    CHECK_FOR_INTERRUPTS();
  }
  destination->rShutdown(destination);
  ExecDropSingleTupleTableSlot(row);
  execution->estate->es_processed = sent;
  compat::set_total_processed(execution->estate, sent);
}

}  // namespace

// Under SERIALIZABLE, the rows that an abandoned plan has read could make the transaction fail.
bool may_run_trial(const QueryDesc* execution, int executor_flags) {
  const CommandDest destination = execution->dest->mydest;
  return (executor_flags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_REWIND)) == 0 && !is_running && !IsInParallelMode() &&
         !IsolationIsSerializable() && destination != DestIntoRel && destination != DestTransientRel;
}

TrialResult run_trial(QueryDesc* execution, uint64 count, double budget_ms, FunctionRef<PlannedStmt*()> plan) {
  MemoryContext memory = CurrentMemoryContext;
  Tuplestorestate* rows = tuplestore_begin_heap(/*randomAccess=*/false, /*interXact=*/false, work_mem);
  DestReceiver* store = CreateDestReceiver(DestTuplestore);
  SetTuplestoreDestReceiverParams(store, rows, memory, /*detoast=*/false, nullptr, nullptr);
  TrialResult result;
  std::optional<double> planning_ms;
  const Stopwatch whole;
  is_running = true;
  is_overdue = 0;
  was_cancel_pending = 0;
  // A trial that answers is the statement's execution, so whatever its functions have done must stay.
  ErrorData* error = run_or_roll_back([&] {
    // The cancel is repeated, in case a function catches it.
    const int ms = static_cast<int>(std::clamp<double>(std::ceil(budget_ms), 1, PG_INT32_MAX));
    enable_timeout_every(trial_timer(), TimestampTzPlusMilliseconds(GetCurrentTimestamp(), ms), ms);
    PlannedStmt* challenger = plan();
    planning_ms = whole.elapsed_ms();
    if (compile_ms(challenger) > budget_ms) give_up();
    challenger->queryId = 0;  // Or pg_stat_statements would count the statement twice.
    const Stopwatch running;
    QueryDesc* inner = CreateQueryDesc(challenger, execution->sourceText, execution->snapshot, InvalidSnapshot, store,
                                       execution->params, execution->queryEnv, /*instrument_options=*/0);
    ExecutorStart(inner, EXEC_FLAG_SKIP_TRIGGERS);
    result.plan_id = plan_id_of(inner);
    const bool is_new = result.plan_id != plan_id_of(execution);
    if (is_new) compat::run_to_completion(inner, count);
    disable_timeout(trial_timer(), false);
    CHECK_FOR_INTERRUPTS();
    if (is_overdue != 0) give_up();  // A function has caught our cancel, and may have returned something else for it.
    result.times.execution_ms = running.elapsed_ms();
    ExecutorFinish(inner);
    result.outline = MemoryContextStrdup(memory, outline_of(inner));
    ExecutorEnd(inner);
    FreeQueryDesc(inner);
    result.end = is_new ? TrialResult::End::finished : TrialResult::End::no_contest;
  });
  disable_timeout(trial_timer(), false);
  is_running = false;
  // If an error came first, our cancel may still be pending.
  if (is_overdue != 0 && was_cancel_pending == 0 && error != nullptr && error->sqlerrcode != ERRCODE_QUERY_CANCELED)
    QueryCancelPending = 0;
  if (error != nullptr && concerns_statement(error)) ReThrowError(error);

  if (error != nullptr) result.end = is_overdue != 0 ? TrialResult::End::abandoned : TrialResult::End::no_contest;
  result.times.planning_ms = planning_ms.value_or(whole.elapsed_ms());
  if (result.end == TrialResult::End::finished) {
    const Stopwatch sending;
    send_rows(rows, execution);
    result.times.execution_ms += sending.elapsed_ms();
  } else {
    result.times.execution_ms = whole.elapsed_ms() - result.times.planning_ms;
  }
  tuplestore_end(rows);
  return result;
}

bool is_in_trial() { return is_running; }

}  // namespace pg::autopilot
