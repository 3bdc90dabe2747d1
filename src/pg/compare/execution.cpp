#include "pg/compare/execution.h"

#include "pg/compat/executor.h"
#include "pg/compat/explain.h"

extern "C" {
#include "executor/executor.h"
#include "utils/snapmgr.h"
}

namespace pg {
namespace {

constexpr int explain_only = EXEC_FLAG_EXPLAIN_ONLY | compat::explain_generic_flag;

// Returns a null value for each placeholder. Before 16, the executor reads the parameters to prune partitions even when
// it only starts a plan for EXPLAIN.
ParamListInfo null_parameters(const GenericQuery& query) {
  ParamListInfo list = makeParamList(query.parameter_count);
  for (int i = 0; i < query.parameter_count; ++i) list->params[i] = {0, true, 0, query.parameter_types[i]};
  return list;
}

// Starts the executor, runs the plan, and calls `look` before ending it. With a null `destination` the plan is only
// started, as for EXPLAIN without ANALYZE.
void with_executor(const PlannedQuery& query, DestReceiver* destination, int instruments,
                   FunctionRef<void(QueryDesc*)> look) {
  const bool runs = destination != nullptr;
  if (runs && query.parsed.parameter_count > 0) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("a query with placeholders cannot be run"),
                    errhint("Put values in their place, or leave out \"run\" to see the generic plans.")));
  }
  QueryDesc* executor =
      CreateQueryDesc(query.plan, query.text, GetActiveSnapshot(), InvalidSnapshot, runs ? destination : None_Receiver,
                      null_parameters(query.parsed), nullptr, instruments);
  ExecutorStart(executor, runs ? 0 : query.parsed.parameter_count > 0 ? explain_only : EXEC_FLAG_EXPLAIN_ONLY);
  if (runs) {
    compat::run_to_completion(executor);
    ExecutorFinish(executor);
  }
  look(executor);
  ExecutorEnd(executor);
  FreeQueryDesc(executor);
}

}  // namespace

void execute(const PlannedQuery& query, DestReceiver* destination) {
  with_executor(query, destination, 0, [](QueryDesc*) {});
}

const char* explain(const PlannedQuery& query, ExplainAs style) {
  ExplainState* state = NewExplainState();
  state->format = style >= ExplainAs::json ? EXPLAIN_FORMAT_JSON : EXPLAIN_FORMAT_TEXT;
  state->costs = style != ExplainAs::text_without_costs;
  state->analyze = state->timing = style == ExplainAs::json_after_a_run;
  const int instruments = state->analyze ? INSTRUMENT_TIMER | INSTRUMENT_ROWS : 0;
  with_executor(query, state->analyze ? None_Receiver : nullptr, instruments, [&](QueryDesc* executor) {
    ExplainBeginOutput(state);
    ExplainOpenGroup("Query", nullptr, true, state);
    ExplainPrintPlan(state, executor);
    ExplainCloseGroup("Query", nullptr, true, state);
    ExplainEndOutput(state);
  });
  return pchomp(state->str->data);
}

}  // namespace pg
