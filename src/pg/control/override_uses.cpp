#include "pg/control/override_uses.h"

extern "C" {
#include "common/hashfn.h"
#include "port/atomics.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

// A hash table without locks. A key has a few slots to choose from, and takes the one that has been idle for longest.
struct UseTable {
  struct Slot {
    pg_atomic_uint64 key;
    pg_atomic_uint64 applied_at;
    pg_atomic_uint64 failed_at;

    uint64 last_use() { return std::max(pg_atomic_read_u64(&applied_at), pg_atomic_read_u64(&failed_at)); }
  };
  static constexpr std::size_t buckets = 256;
  static constexpr std::size_t slots_per_bucket = 8;

  Slot slots[buckets][slots_per_bucket];

  void initialize() {
    for (auto& bucket : slots) {
      for (Slot& slot : bucket) {
        for (pg_atomic_uint64* field : {&slot.key, &slot.applied_at, &slot.failed_at}) pg_atomic_init_u64(field, 0);
      }
    }
  }

  Slot* find(uint64 key) {
    for (Slot& slot : slots[key % buckets]) {
      if (pg_atomic_read_u64(&slot.key) == key) return &slot;
    }
    return nullptr;
  }

  Slot* take_slot(uint64 key) {
    Slot* slot = std::ranges::min_element(slots[key % buckets], {}, &Slot::last_use);
    pg_atomic_write_u64(&slot->key, key);
    pg_atomic_write_u64(&slot->applied_at, 0);
    pg_atomic_write_u64(&slot->failed_at, 0);
    return slot;
  }
};

UseTable* uses = nullptr;
shmem_request_hook_type earlier_request = nullptr;
shmem_startup_hook_type earlier_startup = nullptr;

void request_use_table() {
  if (earlier_request != nullptr) earlier_request();
  RequestAddinShmemSpace(sizeof(UseTable));
}

void attach_use_table() {
  if (earlier_startup != nullptr) earlier_startup();
  bool found = false;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  uses = static_cast<UseTable*>(ShmemInitStruct("optimizer override uses", sizeof(UseTable), &found));
  if (!found) uses->initialize();
  LWLockRelease(AddinShmemInitLock);
}

UseTable& use_table() {
  static UseTable own;
  if (uses == nullptr) (uses = &own)->initialize();
  return *uses;
}

}  // namespace

void install_override_uses() {
  if (!process_shared_preload_libraries_in_progress) return;
  earlier_request = std::exchange(shmem_request_hook, request_use_table);
  earlier_startup = std::exchange(shmem_startup_hook, attach_use_table);
}

uint64 override_key(int64 shape, const char* hints) {
  const uint64 seed = hash_combine64(static_cast<uint64>(shape), MyDatabaseId);
  const auto* bytes = reinterpret_cast<const unsigned char*>(hints);
  return std::max<uint64>(1, hash_bytes_extended(bytes, static_cast<int>(strlen(hints)), seed));
}

void note_override_use(uint64 key, bool has_failed) {
  UseTable::Slot* slot = use_table().find(key);
  if (slot == nullptr) slot = use_table().take_slot(key);
  pg_atomic_write_u64(has_failed ? &slot->failed_at : &slot->applied_at, static_cast<uint64>(GetCurrentTimestamp()));
}

OverrideUse last_override_use(uint64 key) {
  UseTable::Slot* slot = use_table().find(key);
  if (slot == nullptr) return {};
  return {static_cast<TimestampTz>(pg_atomic_read_u64(&slot->applied_at)),
          static_cast<TimestampTz>(pg_atomic_read_u64(&slot->failed_at))};
}

}  // namespace pg
