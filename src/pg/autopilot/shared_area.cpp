#include "pg/autopilot/shared_area.h"

#include "pg/autopilot/history.h"
#include "pg/autopilot/history_file.h"
#include "pg/support/rights.h"

extern "C" {
#include "storage/dsm.h"
#include "storage/ipc.h"
#include "storage/shmem.h"
#include "utils/memutils.h"
}

namespace pg::autopilot {
namespace {

constexpr char area_name[] = "optimizer history";

// Where connections find the dynamic segment. These few bytes come out of the slack of the server's shared memory.
struct Rendezvous {
  LWLock lock;
  int tranche;
  dsm_handle segment;
};

History* history = nullptr;
bool is_server_wide = false;
shmem_request_hook_type previous_request = nullptr;
shmem_startup_hook_type previous_startup = nullptr;

Rendezvous& find_rendezvous() {
  bool found = false;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  auto* meeting = static_cast<Rendezvous*>(ShmemInitStruct("optimizer rendezvous", sizeof(Rendezvous), &found));
  if (!found) {
    meeting->tranche = LWLockNewTrancheId();
    meeting->segment = DSM_HANDLE_INVALID;
    LWLockInitialize(&meeting->lock, meeting->tranche);
  }
  LWLockRelease(AddinShmemInitLock);
  LWLockRegisterTranche(meeting->tranche, area_name);
  return *meeting;
}

void request_preloaded_memory() {
  if (previous_request != nullptr) previous_request();
  RequestAddinShmemSpace(sizeof(History) + sizeof(Rendezvous));
}

void attach_preloaded_memory() {
  if (previous_startup != nullptr) previous_startup();
  const int tranche = find_rendezvous().tranche;
  bool found = false;
  history = static_cast<History*>(ShmemInitStruct(area_name, sizeof(History), &found));
  is_server_wide = true;
  if (found) return;
  load_history(*history) ? history->reset_locks(tranche) : history->initialize(tranche);
  on_shmem_exit(
      [](int code, Datum) {
        if (code == 0) save_history(*history);  // After a crash, a record may be half written.
      },
      0);
}

void attach_segment() {
  Rendezvous& meeting = find_rendezvous();
  LWLockAcquire(&meeting.lock, LW_EXCLUSIVE);
  const bool is_new = meeting.segment == DSM_HANDLE_INVALID;
  dsm_segment* segment = is_new ? dsm_create(sizeof(History), 0) : dsm_attach(meeting.segment);
  if (segment == nullptr) elog(ERROR, "its shared memory segment is gone");
  dsm_pin_mapping(segment);
  history = static_cast<History*>(dsm_segment_address(segment));
  is_server_wide = true;
  if (is_new) {
    history->initialize(meeting.tranche);
    dsm_pin_segment(segment);
    meeting.segment = dsm_segment_handle(segment);
  }
  LWLockRelease(&meeting.lock);
}

}  // namespace

void request_history_memory() {
  if (!process_shared_preload_libraries_in_progress) return;
  previous_request = std::exchange(shmem_request_hook, request_preloaded_memory);
  previous_startup = std::exchange(shmem_startup_hook, attach_preloaded_memory);
}

History& History::get() {
  if (history != nullptr) return *history;
  if (const char* problem = why_fails([] { attach_segment(); })) {
    ereport(LOG, (errmsg("optimizer keeps this connection's history to itself: %s", problem)));
    history = static_cast<History*>(MemoryContextAlloc(TopMemoryContext, sizeof(History)));
    is_server_wide = false;
    history->initialize(LWTRANCHE_FIRST_USER_DEFINED);
  }
  return *history;
}

History* History::of_server() {
  if (history == nullptr && find_rendezvous().segment != DSM_HANDLE_INVALID) attach_segment();
  return is_server_wide ? history : nullptr;
}

bool History::is_shared() { return get(), is_server_wide; }

}  // namespace pg::autopilot
