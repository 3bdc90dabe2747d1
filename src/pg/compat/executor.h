// Version differences in starting and running the executor.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg::compat {

// The executor flag for explaining a plan whose parameters have no values. 15 has no such flag.
#if PG_VERSION_NUM >= 160000
constexpr int explain_generic_flag = EXEC_FLAG_EXPLAIN_GENERIC;
#else
constexpr int explain_generic_flag = 0;
#endif

// Whether it is where EXPLAIN ANALYZE sends a query's rows. The option SERIALIZE came with 17.
inline bool is_for_explain(const DestReceiver* destination) {
#if PG_VERSION_NUM >= 170000
  if (destination->mydest == DestExplainSerialize) return true;
#endif
  return destination->mydest == DestNone;
}

// Fetches all rows of a started query. Before 18, ExecutorRun is also told that there will be no second fetch.
inline void run_to_completion(QueryDesc* execution, uint64 most_rows = 0) {
#if PG_VERSION_NUM >= 180000
  ExecutorRun(execution, ForwardScanDirection, most_rows);
#else
  ExecutorRun(execution, ForwardScanDirection, most_rows, true);
#endif
}

// Sets the number of rows that a query has returned over all its fetches, which the executor counts since 16.
inline void set_total_processed([[maybe_unused]] EState* state, [[maybe_unused]] uint64 rows) {
#if PG_VERSION_NUM >= 160000
  state->es_total_processed = rows;
#endif
}

// The time that this connection has spent reading blocks, as far as `track_io_timing` was on. 17 renamed the counter.
inline double block_read_ms() {
#if PG_VERSION_NUM >= 170000
  return INSTR_TIME_GET_MILLISEC(pgBufferUsage.shared_blk_read_time);
#else
  return INSTR_TIME_GET_MILLISEC(pgBufferUsage.blk_read_time);
#endif
}

}  // namespace pg::compat
