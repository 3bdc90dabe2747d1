#include "pg/views/enabled.h"

#include "pg/compat/permissions.h"
#include "pg/views/sources.h"

extern "C" {
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"
#include "utils/varlena.h"
}

namespace pg {
namespace {

// Locks that last until the transaction ends. They are on sub-objects of the table, which the server never locks.
enum RestoreLock : std::uint8_t { load_lock = 1, adoption_lock };

void take(RestoreLock lock, LOCKMODE mode) {
  LockDatabaseObject(RelationRelationId, store().enabled_views.table, lock, mode);
}

Datum name_of(Oid view) {
  return CStringGetTextDatum(
      quote_qualified_identifier(get_namespace_name(get_rel_namespace(view)), get_rel_name(view)));
}

// Returns the materialized view with this schema-qualified name, as a dump writes it, or InvalidOid if there is none.
Oid view_named(Datum name) {
  List* parts = NIL;
  if (!SplitIdentifierString(TextDatumGetCString(name), '.', &parts) || list_length(parts) != 2) return InvalidOid;
  const Oid relation = get_relname_relid(nth<char>(parts, 1), get_namespace_oid(nth<char>(parts, 0), true));
  return get_rel_relkind(relation) == RELKIND_MATVIEW ? relation : InvalidOid;
}

}  // namespace

List* enabled_views(Snapshot snapshot) {
  List* views = NIL;
  each_row(store().enabled_views, {}, snapshot, [&](const Row& row) {
    if (row[id_column] != 0) views = lcons_oid(DatumGetObjectId(row[id_column]), views);
  });
  return views;
}

void put_enabled_view(Oid view, Datum max_staleness, bool live) {
  put_row(store().enabled_views, view, {name_of(view), max_staleness, ObjectIdGetDatum(view), BoolGetDatum(live)});
}

bool is_live(Oid view, Snapshot snapshot) {
  return any_row(store().enabled_views, {view}, snapshot,
                 [](const Row& row) { return DatumGetBool(row[live_column]); });
}

void adopt_restored_views() {
  const IndexedTable table = store().enabled_views;
  const auto is_adoptable = [](const Row& row) {
    const Oid view = row[id_column] == 0 ? view_named(row[name_column]) : InvalidOid;
    return OidIsValid(view) && compat::owns_relation(view) && !OidIsValid(table_without_trigger_right(view));
  };
  CommandCounterIncrement();  // Without this, the rows that the current command has loaded could not be locked.
  if (!any_row(table, {}, SnapshotSelf, is_adoptable)) return;
  // Wait for another transaction that adopts them. A refresh would otherwise take its view for one that is not enabled.
  take(adoption_lock, ExclusiveLock);
  each_row(table, {}, SnapshotSelf, [&](const Row& row) {
    if (!is_adoptable(row) || !try_to_lock(row)) return;
    const Oid view = view_named(row[name_column]);
    if (any_row(table, {view}, SnapshotSelf, [](const Row&) { return true; })) return delete_row(row);
    write_row(table.table, {row[name_column], row[max_staleness_column], ObjectIdGetDatum(view), row[live_column]},
              &row);
  });
  CommandCounterIncrement();
}

void adopt_after(RestoreStep step) {
  const auto lacks_view = [](const Row& row) {
    return row[id_column] == 0 && !OidIsValid(view_named(row[name_column]));
  };
  if (step == RestoreStep::creating_view) {
    take(load_lock, ShareLock);
  } else if (any_row(store().enabled_views, {}, SnapshotSelf, lacks_view)) {
    take(load_lock, ExclusiveLock);
  }
  adopt_restored_views();
}

Oid table_without_trigger_right(Oid view) {
  for (const Oid relation : find_sources(view).relations) {
    if (is_table(relation) && pg_class_aclcheck(relation, GetUserId(), ACL_TRIGGER) != ACLCHECK_OK) return relation;
  }
  return InvalidOid;
}

}  // namespace pg
