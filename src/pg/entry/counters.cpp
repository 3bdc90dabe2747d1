#include "pg/entry/counters.h"

extern "C" {
#include "port/atomics.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

constexpr int planner_count = static_cast<int>(PlannedBy::autopilot) + 1;
constexpr int reason_count = 1 << 8 * sizeof(Reason);

struct Counter {
  pg_atomic_uint64 statements;
  pg_atomic_uint64 nanoseconds;
};

struct Counters {
  pg_atomic_uint64 since;
  Counter by_verdict[planner_count * reason_count];

  // Resets all counters through `set`: pg_atomic_init_u64 for new memory, or pg_atomic_write_u64 once other processes
  // may be using it.
  void clear(void (*set)(volatile pg_atomic_uint64*, uint64)) {
    set(&since, static_cast<uint64>(GetCurrentTimestamp()));
    for (Counter& counter : by_verdict) {
      set(&counter.statements, 0);
      set(&counter.nanoseconds, 0);
    }
  }
};

Counters own_counters;
Counters* counters = &own_counters;
shmem_request_hook_type previous_request = nullptr;
shmem_startup_hook_type previous_startup = nullptr;

void request_memory() {
  if (previous_request != nullptr) previous_request();
  RequestAddinShmemSpace(sizeof(Counters));
}

void attach_memory() {
  if (previous_startup != nullptr) previous_startup();
  bool found = false;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  counters = static_cast<Counters*>(ShmemInitStruct("optimizer counters", sizeof(Counters), &found));
  if (!found) counters->clear(pg_atomic_init_u64);
  LWLockRelease(AddinShmemInitLock);
}

}  // namespace

void install_counters() {
  if (!process_shared_preload_libraries_in_progress) return own_counters.clear(pg_atomic_init_u64);
  previous_request = std::exchange(shmem_request_hook, request_memory);
  previous_startup = std::exchange(shmem_startup_hook, attach_memory);
}

void count_statement(const Verdict& verdict, double ms) {
  Counter& counter =
      counters->by_verdict[static_cast<int>(verdict.planner) * reason_count + static_cast<int>(verdict.reason)];
  pg_atomic_fetch_add_u64(&counter.statements, 1);
  if (ms > 0) pg_atomic_fetch_add_u64(&counter.nanoseconds, static_cast<int64>(ms * 1e6));
}

void visit_counters(FunctionRef<void(const Verdict&, uint64, double)> visit) {
  for (int index = 0; index < planner_count * reason_count; ++index) {
    Counter& counter = counters->by_verdict[index];
    visit({static_cast<PlannedBy>(index / reason_count), static_cast<Reason>(index % reason_count)},
          pg_atomic_read_u64(&counter.statements), static_cast<double>(pg_atomic_read_u64(&counter.nanoseconds)) / 1e6);
  }
}

TimestampTz counting_since() { return static_cast<TimestampTz>(pg_atomic_read_u64(&counters->since)); }

bool counters_are_shared() { return counters != &own_counters; }

void reset_counters() { counters->clear(pg_atomic_write_u64); }

}  // namespace pg
