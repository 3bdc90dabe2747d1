#include "pg/autopilot/trial.h"

#include "pg/autopilot/outline.h"
#include "pg/autopilot/stopwatch.h"
#include "pg/compat/executor.h"
#include "pg/support/rights.h"
#include "pg/support/time_limit.h"

extern "C" {
#include "access/xact.h"
#include "executor/tstoreReceiver.h"
#include "jit/jit.h"
}

namespace pg::autopilot {
namespace {

bool is_running = false;

// Whether the error is one that the statement must end with whatever its plan, such as a cancel or a deadlock.
bool concerns_statement(const ErrorData* error, const TimeLimit& limit) {
  if (error->sqlerrcode == ERRCODE_QUERY_CANCELED) return limit.is_others_cancel(error);
  const int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);
  return category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
         error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE;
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

TrialResult run_trial(QueryDesc* execution, uint64 count, const ir::autopilot::Contest::Trial& trial,
                      FunctionRef<PlannedStmt*()> plan) {
  MemoryContext memory = CurrentMemoryContext;
  Tuplestorestate* rows = tuplestore_begin_heap(/*randomAccess=*/false, /*interXact=*/false, work_mem);
  DestReceiver* store = CreateDestReceiver(DestTuplestore);
  SetTuplestoreDestReceiverParams(store, rows, memory, /*detoast=*/false, nullptr, nullptr);
  TrialResult result;
  std::optional<double> planning_ms;
  const Stopwatch whole;
  TimeLimit limit(CLOCK_MONOTONIC, trial.budget_ms);
  QueryDesc* inner = nullptr;
  const auto plan_and_run = [&] {
    PlannedStmt* challenger = plan();
    planning_ms = whole.elapsed_ms();
    if (compile_ms(challenger) > trial.budget_ms) limit.give_up();
    challenger->queryId = 0;  // Or pg_stat_statements would count the statement twice.
    const Stopwatch running;
    inner = CreateQueryDesc(challenger, execution->sourceText, execution->snapshot, InvalidSnapshot, store,
                            execution->params, execution->queryEnv, /*instrument_options=*/0);
    ExecutorStart(inner, EXEC_FLAG_SKIP_TRIGGERS);
    result.plan_id = plan_id_of(inner);
    const bool may_win = result.plan_id != plan_id_of(execution) || *planning_ms < trial.planning_to_beat_ms;
    if (may_win) compat::run_to_completion(inner, count);
    result.times.execution_ms = running.elapsed_ms();
    result.end = may_win ? TrialResult::End::finished : TrialResult::End::no_contest;
  };
  is_running = true;
  // A trial that answers is the statement's execution, so whatever its functions have done must stay.
  ErrorData* error = run_or_roll_back([&] {
    limit.run(plan_and_run);
    ExecutorFinish(inner);
    result.outline = MemoryContextStrdup(memory, outline_of(inner));
    ExecutorEnd(inner);
    FreeQueryDesc(inner);
  });
  is_running = false;
  if (error != nullptr && concerns_statement(error, limit)) ReThrowError(error);

  if (error != nullptr) result.end = limit.has_expired() ? TrialResult::End::abandoned : TrialResult::End::no_contest;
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
