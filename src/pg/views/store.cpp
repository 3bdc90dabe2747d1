#include "pg/views/store.h"

#include "pg/support/extension_version.h"

extern "C" {
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "commands/extension.h"
#include "utils/catcache.h"
#include "utils/inval.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

Store known_store{};
bool is_current = false;
std::uint64_t version = 0;
std::uint64_t known_version = UINT64_MAX;

// The relcache callback that advances `version`. While there is no store, every invalidation counts, because any new
// table may belong to the extension.
void note_invalidation(Datum, Oid relation) {
  if (!is_current || relation == InvalidOid || relation == known_store.view_states.table) ++version;
}

// Looks up the store's objects by name. Each must be a member of the extension, because anybody could create a schema
// named `optimizer`.
class MemberFinder {
 public:
  MemberFinder(Oid extension, Oid schema) : extension_(extension), schema_(schema) {}

  bool is_complete = true;

  IndexedTable table(const char* name, const char* index) {
    const IndexedTable found{member(RelationRelationId, get_relname_relid(name, schema_)),
                             get_relname_relid(index, schema_)};
    is_complete &= OidIsValid(found.index);
    return found;
  }

  Oid function(const char* name) {
    Oid found = InvalidOid;
    CatCList* namesakes = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
    for (int i = 0; i < namesakes->n_members; ++i) {
      const Oid id = as<FormData_pg_proc>(GETSTRUCT(&namesakes->members[i]->tuple))->oid;
      if (getExtensionOfObject(ProcedureRelationId, id) == extension_) found = id;
    }
    ReleaseSysCacheList(namesakes);
    return member(ProcedureRelationId, found);
  }

 private:
  Oid member(Oid catalog, Oid id) {
    is_complete &= OidIsValid(id) && getExtensionOfObject(catalog, id) == extension_;
    return id;
  }

  Oid extension_;
  Oid schema_;
};

void look_up() {
  const Oid schema = get_namespace_oid("optimizer", true);
  const Oid extension = OidIsValid(schema) ? get_extension_oid("optimizer", true) : InvalidOid;
  is_current = false;
  known_store = {};
  if (!OidIsValid(extension)) return;
  MemberFinder find(extension, schema);
  known_store = {extension,
                 find.table("enabled_views", "enabled_views_id_key"),
                 find.table("view_states", "view_states_pkey"),
                 find.table("table_changes", "table_changes_relation_idx"),
                 find.table("tiles", "tiles_pkey"),
                 find.table("live_views", "live_views_pkey"),
                 find.table("live_log", "live_log_view_writer_idx"),
                 find.table("live_ledger", "live_ledger_view_hash_idx"),
                 find.function("track_change"),
                 find.function("log_change")};
  is_current = find.is_complete && has_matching_extension();
}

}  // namespace

const Store* find_store() {
  static bool is_listening = false;
  if (!std::exchange(is_listening, true)) CacheRegisterRelcacheCallback(note_invalidation, 0);
  if (known_version != version) {
    const std::uint64_t before = version;
    look_up();
    known_version = before;
  }
  return is_current ? &known_store : nullptr;
}

bool try_lock_store(BorrowedLocks& locks) {
  const Store* found = find_store();
  return found != nullptr && locks.try_lock_with_indexes(found->view_states.table) &&
         locks.try_lock_with_indexes(known_store.table_changes.table) && find_store() != nullptr;
}

bool try_lock_live_store(BorrowedLocks& locks) {
  const Store tables = store();
  return locks.try_lock_with_indexes(tables.live_views.table) && locks.try_lock_with_indexes(tables.live_log.table) &&
         locks.try_lock_with_indexes(tables.live_ledger.table);
}

const Store& store_for_writers() {
  find_store();
  return known_store;
}

Store store() {
  const Store* found = find_store();
  if (found == nullptr) {
    require_matching_extension();
    ereport(ERROR,
            (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE), errmsg("extension \"optimizer\" is incomplete")));
  }
  return *found;
}

std::uint64_t states_version() { return version; }

void announce_new_states() { CacheInvalidateRelcacheByRelid(store().view_states.table); }

}  // namespace pg
