#include "pg/autopilot/stopwatch.h"

#include "pg/support/timing.h"

#include <sys/resource.h>

#include "pg/autopilot/history.h"
#include "pg/compat/executor.h"
#include "pg/support/time_limit.h"

extern "C" {
#include "access/xact.h"
#include "storage/bufmgr.h"
#include "storage/proc.h"
}

namespace pg::autopilot {
namespace {

// The processor time of this process, as it was at most `age_ms` ago.
double processor_ms(double wall_ms, double age_ms) {
  static double read_at_ms = -INFINITY;
  static double reading_ms = 0;
  if (wall_ms - read_at_ms >= age_ms) {
    read_at_ms = wall_ms;
    reading_ms = milliseconds_of(CLOCK_THREAD_CPUTIME_ID);
  }
  return reading_ms;
}

// The processor time that this process's parallel workers have reported.
double workers_ms() {
  History* history = IsInParallelMode() ? History::of_server() : &History::get();
  if (history == nullptr) return 0;
  return static_cast<double>(pg_atomic_read_u64(&history->worker_microseconds(MyProcPid))) / 1e3;
}

// How many blocks the operating system has read from disk for this process. It is asked only if the server has read any
// since the last time.
long disk_reads() {
  static int64 server_reads = -1;
  static rusage usage;
  const int64 reads = pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read + pgBufferUsage.temp_blks_read;
  if (std::exchange(server_reads, reads) != reads) getrusage(RUSAGE_SELF, &usage);
  return usage.ru_inblock;
}

}  // namespace

Stopwatch::Stopwatch(bool counts_waits)
    : start_(read(milliseconds_of(CLOCK_MONOTONIC), negligible_wait_ms)), counts_waits_(counts_waits) {}

Stopwatch::Reading Stopwatch::read(double wall_ms, double age_ms) {
  return {wall_ms, processor_ms(wall_ms, age_ms) + workers_ms() + compat::block_read_ms(), disk_reads()};
}

double Stopwatch::elapsed_ms() const {
  const double wall_ms = milliseconds_of(CLOCK_MONOTONIC) - start_.wall_ms;
  if (counts_waits_ || wall_ms <= negligible_wait_ms) return wall_ms;
  const Reading now = read(start_.wall_ms + wall_ms, /*age_ms=*/0);
  const bool has_untimed_reads = !track_io_timing && now.disk_reads != start_.disk_reads;
  return has_untimed_reads ? wall_ms : std::min(wall_ms, now.busy_ms - start_.busy_ms);
}

double time_of(FunctionRef<void()> work, bool counts_waits, FunctionRef<void(double)> on_cancel) {
  const Stopwatch stopwatch(counts_waits);
  PG_TRY();
  { work(); }
  PG_CATCH();
  {
    if (geterrcode() == ERRCODE_QUERY_CANCELED) on_cancel(stopwatch.elapsed_ms());
    PG_RE_THROW();
  }
  PG_END_TRY();
  return stopwatch.elapsed_ms();
}

void report_worker_time() {
  History* history = History::of_server();
  if (history == nullptr) return;
  static double reported_ms = 0;  // The statements of the functions that it calls end before its own.
  const double ms = milliseconds_of(CLOCK_THREAD_CPUTIME_ID);
  pg_atomic_fetch_add_u64(&history->worker_microseconds(MyProc->lockGroupLeader->pid),
                          static_cast<int64>((ms - std::exchange(reported_ms, ms)) * 1e3));
}

}  // namespace pg::autopilot
