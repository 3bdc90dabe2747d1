#include "pg/live/folder.h"

#include "pg/control/settings.h"
#include "pg/live/fold.h"
#include "pg/support/rights.h"
#include "pg/views/row_log.h"
#include "pg/views/store.h"

extern "C" {
#include "access/xact.h"
#include "access/xlog.h"
#include "pgstat.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/latch.h"
#include "storage/lock.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

PGDLLEXPORT void optimizer_folder_main(Datum database);
}

namespace pg::live {
namespace {

// Within `optimizer.fold_interval`, the folder looks this often for a view whose backlog is long enough to fold at
// once. Each reader has to apply the backlog, and this one takes it a fraction of a millisecond.
constexpr int looks_per_interval = 10;
constexpr int64 long_backlog = 64;
// It rests this many times as long as it has worked, so that it takes a bounded share of one core. Longer backlogs fold
// at less cost per change.
constexpr long rest_per_work = 4;
constexpr long longest_rest_ms = 10000;

// The folder holds this lock for as long as it runs. It is an advisory one, because those outlast an error. No function
// of the server's takes one with this last field.
LOCKTAG running_tag() {
  constexpr uint16 own_kind = 0x0f01;
  LOCKTAG tag;
  SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, 0, 0, own_kind);
  return tag;
}

bool try_to_be_folder() {
  const LOCKTAG tag = running_tag();
  return LockAcquire(&tag, ExclusiveLock, /*sessionLock=*/true, /*dontWait=*/true) != LOCKACQUIRE_NOT_AVAIL;
}

void resign() {
  const LOCKTAG tag = running_tag();
  LockRelease(&tag, ExclusiveLock, /*sessionLock=*/true);
}

void start_folder_unless_running() {
  if (!try_to_be_folder()) return;
  resign();
  BackgroundWorker worker{.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
                          .bgw_start_time = BgWorkerStart_RecoveryFinished,
                          .bgw_restart_time = BGW_NEVER_RESTART,
                          .bgw_main_arg = ObjectIdGetDatum(MyDatabaseId)};
  strlcpy(worker.bgw_name, "optimizer folder", sizeof worker.bgw_name);
  strlcpy(worker.bgw_type, "optimizer folder", sizeof worker.bgw_type);
  strlcpy(worker.bgw_library_name, "optimizer", sizeof worker.bgw_library_name);
  strlcpy(worker.bgw_function_name, "optimizer_folder_main", sizeof worker.bgw_function_name);
  RegisterDynamicBackgroundWorker(&worker, nullptr);
}

bool is_requested = false;
TimestampTz last_checked = 0;

// A folder that is about to end waits for a whole interval, and looks once more. So it is enough to check for one twice
// in each.
void end_transaction(XactEvent event, void*) {
  if (!is_requested || (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE)) return;
  is_requested = false;
  const int interval = view_settings().fold_interval_ms;
  const TimestampTz now = GetCurrentTimestamp();
  if (interval == 0 || RecoveryInProgress() || !TimestampDifferenceExceeds(last_checked, now, interval / 2)) return;
  last_checked = now;
  start_folder_unless_running();
}

void sleep_for(long ms) {
  const TimestampTz end = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), ms);
  while (const long left = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), end)) {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, left, PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  }
  if (std::exchange(ConfigReloadPending, 0) != 0) ProcessConfigFile(PGC_SIGHUP);
}

// An error is logged, unless it only says that somebody has locked the view or one of its tables.
void in_transaction(FunctionRef<void()> work) {
  SetCurrentStatementStartTimestamp();
  StartTransactionCommand();
  PushActiveSnapshot(GetTransactionSnapshot());
  const ErrorData* error = run_or_roll_back(work);
  if (error != nullptr && error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
    ereport(WARNING, (errmsg("a live view could not be folded: %s", error->message)));
  PopActiveSnapshot();
  CommitTransactionCommand();
}

// Returns the next view after `previous`, in the order of Oids, with a backlog of at least `least`.
Oid next_due_view(Oid previous, int64 least) {
  Oid next = InvalidOid;
  in_transaction([&] {
    if (find_store() == nullptr) return;
    List* views = NIL;
    each_row(store().live_views, {}, GetActiveSnapshot(),
             [&](const Row& row) { views = lcons_oid(DatumGetObjectId(row[1]), views); });
    for (int i = 0; i < list_length(views) && !OidIsValid(next); ++i) {
      const Oid view = list_nth_oid(views, i);
      if (view > previous && count_backlog(view, GetActiveSnapshot(), least) >= least) next = view;
    }
  });
  return next;
}

// Returns whether it has folded any.
bool fold_due_views(int64 least) {
  bool has_folded = false;
  for (Oid view = next_due_view(InvalidOid, least); OidIsValid(view); view = next_due_view(view, least))
    in_transaction([&] { has_folded |= fold(view) == nullptr; });
  pgstat_report_stat(false);
  return has_folded;
}

// Returns once a whole interval has passed without a fold.
void fold_while_busy() {
  TimestampTz interval_start = GetCurrentTimestamp();
  bool is_busy = false;
  long rest = 0;
  while (const int interval = view_settings().fold_interval_ms) {
    sleep_for(std::max<long>({1, interval / looks_per_interval, rest}));
    const TimestampTz start = GetCurrentTimestamp();
    const bool ends_interval = TimestampDifferenceExceeds(interval_start, start, interval);
    is_busy |= fold_due_views(ends_interval ? 1 : long_backlog);
    rest = std::min(longest_rest_ms, rest_per_work * TimestampDifferenceMilliseconds(start, GetCurrentTimestamp()));
    if (!ends_interval) continue;
    if (!std::exchange(is_busy, false)) return;
    interval_start = start;
  }
}

void run_folder() {
  // A fold that a crash undoes is simply made again.
  for (const auto& [name, value] : {std::pair("default_transaction_isolation", "read committed"),
                                    {"default_transaction_read_only", "off"},
                                    {"synchronous_commit", "off"},
                                    {"lock_timeout", "100ms"}})
    SetConfigOption(name, value, PGC_SUSET, PGC_S_OVERRIDE);
  while (try_to_be_folder()) {
    fold_while_busy();
    resign();
    sleep_for(view_settings().fold_interval_ms);
    if (view_settings().fold_interval_ms == 0 || !fold_due_views(1)) break;
  }
  pgstat_report_stat(true);
}

}  // namespace

void request_folding() {
  static bool is_listening = false;
  if (!std::exchange(is_listening, true)) RegisterXactCallback(end_transaction, nullptr);
  is_requested = true;
}

}  // namespace pg::live

void optimizer_folder_main(Datum database) {
  pqsignal(SIGHUP, SignalHandlerForConfigReload);
  pqsignal(SIGTERM, die);
  BackgroundWorkerUnblockSignals();
  BackgroundWorkerInitializeConnectionByOid(DatumGetObjectId(database), InvalidOid, 0);
  pg::live::run_folder();
}
