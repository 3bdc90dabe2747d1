// Autopilot's part in one execution of a followed plan.
#pragma once

#include "pg/autopilot/pilot.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg::autopilot {

using ChallengerPlanner = FunctionRef<PlannedStmt*(const Request&, Candidate)>;

class Flight {
 public:
  // Returns null if `plan` is not followed, or if the execution is that of an EXPLAIN. Call it before the executor
  // starts, in memory that lasts as long as the execution.
  static Flight* prepare(PlannedStmt* plan, QueryDesc* execution, int executor_flags);

  // Runs a part of the execution, and counts its time. A cancel is recorded before it is passed on.
  void measure(FunctionRef<void()> work);

  // Call this once the executor has started. Returns whether a cached copy of the plan must be made anew before it is
  // used again.
  bool take_off();

  // Gives a challenger its trial if one is due and this fetch allows it. Returns whether it has sent the rows.
  bool answer_by_trial(uint64 count, ChallengerPlanner plan);

  // Records the execution. Call it before the executor ends.
  void land();

 private:
  Flight(PlannedStmt* plan, const Logbook& logbook, QueryDesc* execution, int executor_flags);
  bool wants_row_counts() const;
  void store_texts(bool needs_text, bool needs_outline, bool needs_hints) const;
  void count_for_plan(Record& record, uint64 plan_id, Candidate candidate, ir::autopilot::Times times) const;

  PlannedStmt* plan_;
  const Logbook logbook_;
  QueryDesc* execution_;
  int executor_flags_;
  bool is_reused_;
  bool has_one_fetch_;  // As for PL/pgSQL's SELECT INTO. A portal has no destination until it is fetched.
  bool counts_rows_ = false;
  bool is_trial_due_ = false;
  bool has_run_ = false;
  bool is_recorded_ = false;
  uint64 plan_id_ = 0;
  ir::autopilot::Times times_;
};

}  // namespace pg::autopilot
