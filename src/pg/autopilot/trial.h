// Runs a challenger's plan in place of an execution that has been started, and gives up when its time is over.
#pragma once

#include "autopilot/contest.h"
#include "pg/server.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg::autopilot {

struct TrialResult {
  enum class End : std::uint8_t {
    finished,    // Its rows have been sent, so the execution's own plan must not run.
    abandoned,   // Its time ran out.
    no_contest,  // It failed, or its plan is the execution's own and saves too little planning.
  };

  End end = End::abandoned;
  ir::autopilot::Times times;
  uint64 plan_id = 0;
  char* outline = nullptr;
};

// Whether a trial may stand in for the only fetch of an execution. The statement must also have no effects.
bool may_run_trial(const QueryDesc* execution, int executor_flags);

// Plans and runs the challenger in a subtransaction, with the execution's snapshot, values and rights. No row is sent
// until all have been found, or `count` of them if that is not zero.
TrialResult run_trial(QueryDesc* execution, uint64 count, const ir::autopilot::Contest::Trial& trial,
                      FunctionRef<PlannedStmt*()> plan);

bool is_in_trial();

}  // namespace pg::autopilot
