// Version differences in updating a row. Since 16, an update may need new entries in only the summarizing indexes.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "access/heapam.h"
#include "access/tableam.h"
#include "executor/executor.h"
}

namespace pg::compat {

// The caller adds the index entries, unless the new tuple is heap-only.
inline void update_heap_tuple(Relation table, ItemPointer old, HeapTuple tuple) {
#if PG_VERSION_NUM >= 160000
  TU_UpdateIndexes indexes = TU_None;
  simple_heap_update(table, old, tuple, &indexes);
#else
  simple_heap_update(table, old, tuple);
#endif
}

// Replaces the row at `old`, or inserts a row if that is null, and adds its index entries.
inline void write_with_indexes(ResultRelInfo* target, EState* state, ItemPointer old, TupleTableSlot* slot) {
  Relation table = target->ri_RelationDesc;
  if (old == nullptr) simple_table_tuple_insert(table, slot);
#if PG_VERSION_NUM >= 160000
  TU_UpdateIndexes indexes = TU_All;
  if (old != nullptr) simple_table_tuple_update(table, old, slot, state->es_snapshot, &indexes);
  if (indexes != TU_None && target->ri_NumIndices > 0)
    ExecInsertIndexTuples(target, slot, state, false, false, nullptr, NIL, indexes == TU_Summarizing);
#else
  bool needs_entries = true;
  if (old != nullptr) simple_table_tuple_update(table, old, slot, state->es_snapshot, &needs_entries);
  if (needs_entries && target->ri_NumIndices > 0)
    ExecInsertIndexTuples(target, slot, state, false, false, nullptr, NIL);
#endif
}

}  // namespace pg::compat
