#include "pg/autopilot/stopwatch.h"

#include <sys/resource.h>

#include "pg/autopilot/history.h"
#include "pg/compat/executor.h"

extern "C" {
#include "storage/bufmgr.h"
#include "storage/proc.h"
}

namespace pg::autopilot {
namespace {

double milliseconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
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

Stopwatch::Stopwatch(bool counts_waits) : start_(read()), counts_waits_(counts_waits) {}

Stopwatch::Reading Stopwatch::read() {
  const auto workers = static_cast<double>(pg_atomic_read_u64(&History::get().worker_microseconds(MyProcPid)));
  return {milliseconds_of(CLOCK_MONOTONIC),
          milliseconds_of(CLOCK_THREAD_CPUTIME_ID) + workers / 1e3 + compat::block_read_ms(), disk_reads()};
}

double Stopwatch::elapsed_ms() const {
  const Reading now = read();
  const double wall_ms = now.wall_ms - start_.wall_ms;
  const bool has_untimed_reads = !track_io_timing && now.disk_reads != start_.disk_reads;
  return counts_waits_ || has_untimed_reads ? wall_ms : std::min(wall_ms, now.busy_ms - start_.busy_ms);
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
