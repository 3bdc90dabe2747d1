#include "pg/views/unaltered.h"

extern "C" {
#include "access/xlog.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

struct Verified {
  Oid view;
  Oid file;
  std::uint64_t fingerprint;
  std::uint64_t invalidations;
  bool operator==(const Verified&) const = default;
};

std::uint64_t invalidations = 0;
std::array<Verified, 61> verified{};  // By the view's Oid, modulo the size.

void count_invalidations() {
  CacheRegisterRelcacheCallback([](Datum, Oid) { ++invalidations; }, 0);
  for (const int cache : {PROCOID, TYPEOID, ENUMOID, TSCONFIGMAP, TSDICTOID, SUBSCRIPTIONRELMAP})
    CacheRegisterSyscacheCallback(
        cache, [](Datum, int, uint32) { ++invalidations; }, 0);
}

// A transaction that has disabled a trigger and written to its table becomes visible a moment before it sends its
// invalidations, and keeps its lock until after. A standby knows nothing of such a lock.
bool has_all_invalidations(const Sources& sources) {
  if (RecoveryInProgress()) return false;
  for (const Oid relation : sources.relations) {
    if (!ConditionalLockRelationOid(relation, RowExclusiveLock)) return false;
    UnlockRelationOid(relation, RowExclusiveLock);
  }
  AcceptInvalidationMessages();
  return true;
}

}  // namespace

const char* why_altered(const ViewState& state) {
  static bool is_listening = false;
  if (!std::exchange(is_listening, true)) count_invalidations();
  const bool is_up_to_date = has_all_invalidations(state.sources);
  const Verified present{state.id, state.file, state.fingerprint, invalidations};
  Verified& known = verified[state.id % verified.size()];
  if (is_up_to_date && known == present) return nullptr;

  const char* reason = nullptr;
  with_latest_snapshot([&](Snapshot latest) {
    if (populated_file(state.id, latest) != state.file) {
      reason = "it is stale: it has been rewritten since the refresh that this snapshot sees";
    } else if (fingerprint(state.sources, latest) != state.fingerprint) {
      reason = "it is stale: its tables or functions have been altered";
    }
  });
  if (reason == nullptr) known = present;
  return reason;
}

}  // namespace pg
