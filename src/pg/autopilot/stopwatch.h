// Measures the time that work takes when nothing is in its way.
//
// That is the processor time of the connection and its parallel workers, plus their reads from disk, but no more than
// the time on the clock. Waits for locks, for the client and for a busy processor are left out, but for
// half a millisecond.
#pragma once

#include "pg/server.h"

namespace pg::autopilot {

class Stopwatch {
 public:
  // With `counts_waits` it is an ordinary clock, for a plan whose work is done by a foreign server.
  explicit Stopwatch(bool counts_waits = false);
  double elapsed_ms() const;

 private:
  struct Reading {
    double wall_ms;
    double busy_ms;  // Processor time, and the time of reads if the server tracks that.
    long disk_reads;
  };
  static Reading read(double wall_ms, double age_ms);

  Reading start_;
  bool counts_waits_;
};

// Returns the time of `work`. If a cancel ends it, `on_cancel` is told the time before the error is passed on.
double time_of(FunctionRef<void()> work, bool counts_waits, FunctionRef<void(double)> on_cancel);

// In a parallel worker that is about to end: adds its processor time to its leader's stopwatches.
void report_worker_time();

}  // namespace pg::autopilot
