#include "pg/control/overrides.h"

#include "pg/compat/version.h"
#include "pg/control/override_uses.h"
#include "pg/control/portable_shape.h"
#include "pg/control/query_shape.h"
#include "pg/control/rule_list.h"

extern "C" {
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// The columns of `override_list`. A new version of the extension only adds to them, so overrides still apply while it
// awaits an upgrade.
enum Column : std::uint8_t {
  query_id_column = 1,
  shape_column,
  use_stock_column,
  disabled_rules_column,
  hints_column = 7,
  loose_shape_column,
  tables_column,
  portable_shape_column,
  portable_loose_shape_column,
  identified_by_column
};

struct Entry {
  int64 query_id;
  int64 shape;
  Override override;
  const char* hints = "";
  std::optional<int64> loose_shape{};
  int64 tables = 0;
  // These are set only if the other shapes are in doubt, after a restore or a major upgrade of the server.
  std::optional<int64> portable_shape{};
  std::optional<int64> portable_loose_shape{};
};

MemoryContext memory = nullptr;
List* entries = NIL;
Oid table_id = InvalidOid;
uint64 changes = 1;
uint64 changes_read = 0;

// Returns the Oid of `override_list`, or InvalidOid without the extension. The table must be a member of the extension,
// because anybody could create one of the same name.
Oid find_table() {
  const Oid extension = get_extension_oid("optimizer", true);
  if (!OidIsValid(extension)) return InvalidOid;
  const Oid table = get_relname_relid("override_list", get_namespace_oid("optimizer", true));
  return OidIsValid(table) && getExtensionOfObject(RelationRelationId, table) == extension ? table : InvalidOid;
}

void add_entry(HeapTuple row, TupleDesc columns) {
  bool is_null = false;
  const auto value = [&](Column column) { return heap_getattr(row, column, columns, &is_null); };
  const auto nullable = [&](Column column) {
    const int64 number = DatumGetInt64(value(column));
    return is_null ? std::nullopt : std::optional(number);
  };
  // Unknown rule names are ignored, because an upgrade may have removed a rule.
  Entry entry{DatumGetInt64(value(query_id_column)),
              DatumGetInt64(value(shape_column)),
              {DatumGetBool(value(use_stock_column)),
               parse_rule_list(TextDatumGetCString(value(disabled_rules_column))).rules}};
  if (columns->natts >= identified_by_column) {
    entry.hints = MemoryContextStrdup(memory, TextDatumGetCString(value(hints_column)));
    entry.tables = DatumGetInt64(value(tables_column));
    entry.loose_shape = nullable(loose_shape_column);
    if (DatumGetInt32(value(identified_by_column)) != compat::major_version) {
      entry.portable_shape = nullable(portable_shape_column);
      entry.portable_loose_shape = nullable(portable_loose_shape_column);
    }
  }
  entry.override.key = override_key(entry.shape, entry.hints);
  MemoryContext caller = MemoryContextSwitchTo(memory);
  entries = lappend(entries, flat_copy(&entry));
  MemoryContextSwitchTo(caller);
}

// Reloads the cached overrides. The table is read like a system catalog: without permission checks, and under the
// latest snapshot.
void read_table() {
  const uint64 changes_seen = changes;
  if (memory == nullptr) memory = AllocSetContextCreate(TopMemoryContext, "optimizer overrides", ALLOCSET_SMALL_SIZES);
  entries = NIL;
  MemoryContextReset(memory);
  table_id = find_table();
  if (Relation table = OidIsValid(table_id) ? try_table_open(table_id, AccessShareLock) : nullptr) {
    SysScanDesc scan = systable_beginscan(table, InvalidOid, false, nullptr, 0, nullptr);
    while (HeapTuple row = systable_getnext(scan)) add_entry(row, RelationGetDescr(table));
    systable_endscan(scan);
    table_close(table, AccessShareLock);
  }
  changes_read = changes_seen;
}

// Returns the first entry whose `column` is the result of `hash`, which is called only if some entry has that column.
const Entry* find_by(std::optional<int64> Entry::*column, FunctionRef<int64()> hash) {
  std::optional<int64> wanted;
  for (const Entry* entry : each<Entry>(entries)) {
    if (!(entry->*column)) continue;
    if (!wanted) wanted = hash();
    if (entry->*column == wanted) return entry;
  }
  return nullptr;
}

// An exact match comes before a loose one.
const Entry* find_entry(const Query* query) {
  if (changes_read != changes) read_table();
  if (entries == NIL) return nullptr;
  const int64 shape = query_shape(query);
  for (const Entry* entry : each<Entry>(entries)) {
    if (entry->query_id == static_cast<int64>(query->queryId) || entry->shape == shape) return entry;
  }
  // A row from a dump of 0.1.0 has its dumped shape in place of a portable one.
  const Entry* found = find_by(&Entry::portable_shape, [&] { return shape; });
  if (found == nullptr) found = find_by(&Entry::portable_shape, [&] { return portable_shape(query); });
  if (found == nullptr) found = find_by(&Entry::loose_shape, [&] { return query_shape(loosened(query)); });
  if (found == nullptr) found = find_by(&Entry::portable_loose_shape, [&] { return portable_shape(loosened(query)); });
  return found;
}

}  // namespace

void watch_overrides() {
  const auto on_schemas = [](Datum, int, uint32) { ++changes; };
  const auto on_relation = [](Datum, Oid relation) { changes += relation == table_id ? 1 : 0; };
  CacheRegisterSyscacheCallback(NAMESPACEOID, on_schemas, 0);
  CacheRegisterRelcacheCallback(on_relation, 0);
}

Override find_override(const Query* query) {
  const Entry* entry = find_entry(query);
  return entry != nullptr ? entry->override : Override();
}

const char* hints_of_override(const Query* query) {
  if (changes_read != changes) read_table();
  std::optional<int64> tables;
  for (const Entry* candidate : each<Entry>(entries)) {
    if (candidate->hints[0] == '\0') continue;
    if (!tables) tables = table_digest(query);
    if (candidate->tables != tables && candidate->tables != 0) continue;
    const Entry* entry = find_entry(query);
    return entry != nullptr && entry->hints[0] != '\0' ? pstrdup(entry->hints) : nullptr;
  }
  return nullptr;
}

// Invalidates pg_namespace instead of the table, because a connection that has never seen the table cannot watch for
// its Oid. Every connection watches pg_namespace, and so does the plan cache.
void announce_changed_overrides() {
  CacheInvalidateCatalog(NamespaceRelationId);
  GetCurrentCommandId(/*used=*/true);  // Or the end of the command would not deliver it to this transaction.
}

}  // namespace pg
