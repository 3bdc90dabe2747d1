// Counts the rows that the scans of a running plan examine, and ends its driving scans early on request.
//
// A *driving* scan is one whose rows stream through to the top of the plan. If it ends early, every node above has seen
// a true prefix of its input, and ends too. The executor has no way to interrupt a scan that is rejecting row after
// row, so the meter stands in for the scan's filter: once it is told to stop, it accepts the next row, has it skip the
// projection, and reports the end of the scan in its place. A grouping above then finishes its last group from part of
// its rows, so the meter also drops what such a node returns after the stop.
#pragma once

#include "pg/server.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg {

class ScanMeter {
 public:
  // Called for each examined row, with the meter's `owner`. Returns whether to go on, which only a driving scan heeds.
  using Observer = bool (*)(void* owner, bool is_driving);

  // Meters the scans of a plan that has been started, but not run.
  void attach(PlanState* plan, Observer observer, void* owner);

  // Fetches the plan's rows and passes each to `receive`. Returns false if the observer stopped the scans. The rows are
  // then incomplete, and the plan must be rescanned before it runs again.
  bool run(FunctionRef<void(TupleTableSlot*)> receive);

 private:
  struct Scan;

  void add_scans(PlanState* node, bool is_driving);
  Scan& intercept(PlanState* node, ExecProcNodeMtd next);
  void add_scan(PlanState* node, bool is_driving);
  static TupleTableSlot* next_group(PlanState* node);
  static TupleTableSlot* next_row(PlanState* node);
  static Datum test_row(ExprState* filter, ExprContext* context, bool* is_null);

  PlanState* plan_;
  Observer observer_;
  void* owner_;
  Scan** scans_;  // By plan node id, up to `scan_count_`.
  int scan_count_;
  bool is_stopped_;
};

}  // namespace pg
