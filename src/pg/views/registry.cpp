#include "pg/views/registry.h"

extern "C" {
#include "utils/memutils.h"
}

namespace pg {
namespace {

// The cached states. `tables` and `views` are parallel arrays, sorted by table.
struct Registry {
  MemoryContext memory = nullptr;
  std::uint64_t version = UINT64_MAX;
  std::size_t size = 0;
  Oid* tables = nullptr;
  const views::EnabledView** views = nullptr;
};

Registry registry;

void fill(Registry& loaded, IndexedTable states) {
  using Entry = std::pair<Oid, const views::EnabledView*>;
  List* entries = NIL;
  with_latest_snapshot([&](Snapshot latest) {
    each_row(states, {}, latest, [&](const Row& row) {
      const auto* state = new (palloc(sizeof(ViewState))) ViewState(read_state(row));
      for (const auto& table : state->signature.tables())
        entries = lappend(entries, new (palloc(sizeof(Entry))) Entry(table.id, state));
    });
  });
  list_sort(entries, [](const ListCell* a, const ListCell* b) {
    const auto key = [](const ListCell* cell) {
      return std::pair(static_cast<Entry*>(lfirst(cell))->first, static_cast<Entry*>(lfirst(cell))->second->id);
    };
    return static_cast<int>(key(a) > key(b)) - static_cast<int>(key(a) < key(b));
  });
  loaded.tables = new_array<Oid>(list_length(entries));
  loaded.views = new_array<const views::EnabledView*>(list_length(entries));
  for (const Entry* entry : each<Entry>(entries)) {
    // Skip duplicates: a view with a self-join lists its table twice.
    if (loaded.size > 0 && *entry == Entry(loaded.tables[loaded.size - 1], loaded.views[loaded.size - 1])) continue;
    std::tie(loaded.tables[loaded.size], loaded.views[loaded.size]) = *entry;
    ++loaded.size;
  }
}

const Registry& current_registry() {
  if (registry.version == states_version()) return registry;
  Registry loaded{.version = states_version()};
  BorrowedLocks locks;
  if (find_store() != nullptr && !try_lock_store(locks)) {
    static const Registry none;
    locks.release();
    return none;
  }
  if (const Store* found = find_store()) {
    loaded.memory = AllocSetContextCreate(CurrentMemoryContext, "optimizer views", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(loaded.memory);
    fill(loaded, found->view_states);
    MemoryContextSwitchTo(caller);
    MemoryContextSetParent(loaded.memory, TopMemoryContext);
  }
  locks.release();
  // Keep the old cache until the transaction ends, because an enclosing planning run may still be reading it.
  if (registry.memory != nullptr) MemoryContextSetParent(registry.memory, TopTransactionContext);
  return registry = loaded;
}

}  // namespace

bool any_view_is_enabled() { return current_registry().size > 0; }

Span<const views::EnabledView*> enabled_views_over(Oid table) {
  const Registry& known = current_registry();
  const auto [first, last] = std::equal_range(known.tables, known.tables + known.size, table);
  return {known.views + (first - known.tables), static_cast<std::size_t>(last - first)};
}

}  // namespace pg
