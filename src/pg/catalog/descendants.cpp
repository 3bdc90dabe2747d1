#include "pg/catalog/descendants.h"

#include "pg/support/rows.h"

extern "C" {
#include "catalog/pg_class.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "foreign/foreign.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// The cached summary of one table. It lives in a memory context of its own.
struct CachedSummary {
  CachedSummary* next;
  Oid table;
  bool is_complete;  // False while it is being read, and for good if that ended in an error.
  bool is_outdated;
  Span<Oid> family;  // The table and its descendants, sorted.
  Span<KeyShape> keys;
  Span<Oid> wrappers;
};

CachedSummary* cached_summaries = nullptr;

void outdate_summaries(Datum, Oid changed) {
  for (CachedSummary* summary = cached_summaries; summary != nullptr; summary = summary->next) {
    summary->is_outdated |=
        !OidIsValid(changed) || changed == summary->table || std::ranges::binary_search(summary->family, changed);
  }
}

void drop_outdated_summaries() {
  for (CachedSummary** link = &cached_summaries; *link != nullptr;) {
    if ((*link)->is_complete && !(*link)->is_outdated) {
      link = &(*link)->next;
    } else {
      MemoryContextDelete(GetMemoryChunkContext(std::exchange(*link, (*link)->next)));
    }
  }
}

template <class T>
Span<T> copy_into(CachedSummary* summary, const Vec<T>& items) {
  auto* copy = static_cast<T*>(MemoryContextAlloc(GetMemoryChunkContext(summary), sizeof(T) * items.size()));
  std::uninitialized_copy(items.begin(), items.end(), copy);
  return {copy, items.size()};
}

void add_descendant(Descendants& found, Oid descendant, Oid table) {
  const auto add_key = [&](const std::optional<KeyShape>& key) {
    if (key && !ir::contains(found.keys, *key)) found.keys.push_back(*key);
  };
  const char kind = get_rel_relkind(descendant);
  if (kind == RELKIND_PARTITIONED_TABLE) add_key(read_partition_key(descendant, table));
  const Oid wrapper = kind == RELKIND_FOREIGN_TABLE ? wrapper_of(descendant) : InvalidOid;
  if (OidIsValid(wrapper) && !ir::contains(found.wrappers, wrapper)) found.wrappers.push_back(wrapper);

  List* indexes = NIL;
  each_row({IndexRelationId, IndexIndrelidIndexId}, {descendant}, nullptr,
           [&](const Row& row) { indexes = lappend_oid(indexes, row.form<FormData_pg_index>().indexrelid); });
  for (int i = 0; i < list_length(indexes); ++i) add_key(read_index_key(list_nth_oid(indexes, i), table));
}

// The entry is listed before the catalogs are read, so that a change in the meantime outdates it.
const CachedSummary* read_summary(Oid table) {
  static bool is_watching = false;
  if (!std::exchange(is_watching, true)) CacheRegisterRelcacheCallback(outdate_summaries, 0);
  MemoryContext memory = AllocSetContextCreate(CacheMemoryContext, "optimizer descendants", ALLOCSET_SMALL_SIZES);
  auto* summary = new (MemoryContextAlloc(memory, sizeof(CachedSummary))) CachedSummary{cached_summaries, table};
  cached_summaries = summary;

  const List* members = find_all_inheritors(table, NoLock, nullptr);
  Vec<Oid> family;
  for (int i = 0; i < list_length(members); ++i) family.push_back(list_nth_oid(members, i));
  std::ranges::sort(family);
  summary->family = copy_into(summary, family);
  Descendants found;
  for (const Oid member : family) {
    CHECK_FOR_INTERRUPTS();
    if (member != table) add_descendant(found, member, table);
  }
  summary->keys = copy_into(summary, found.keys);
  summary->wrappers = copy_into(summary, found.wrappers);
  summary->is_complete = true;
  return summary;
}

}  // namespace

Descendants summarize_descendants(Oid table) {
  drop_outdated_summaries();
  const CachedSummary* summary = cached_summaries;
  while (summary != nullptr && summary->table != table) summary = summary->next;
  if (summary == nullptr) summary = read_summary(table);
  return {ir::to_vec(summary->keys), ir::to_vec(summary->wrappers)};
}

bool has_foreign_rows(const RangeTblEntry* table) {
  return table->relkind == RELKIND_FOREIGN_TABLE ||
         (table->inh && has_subclass(table->relid) && !summarize_descendants(table->relid).wrappers.empty());
}

Oid wrapper_of(Oid foreign_table) {
  HeapTuple row = SearchSysCacheCopy1(FOREIGNTABLEREL, ObjectIdGetDatum(foreign_table));
  if (row == nullptr) return InvalidOid;
  const ForeignServer* server =
      GetForeignServerExtended(as<FormData_pg_foreign_table>(GETSTRUCT(row))->ftserver, FSV_MISSING_OK);
  return server == nullptr ? InvalidOid : server->fdwid;
}

}  // namespace pg
