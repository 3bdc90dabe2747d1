// Tells heap tables from those of other access methods.
#pragma once

#include "pg/server.h"

extern "C" {
#include "access/table.h"
#include "access/tableam.h"
}

namespace pg {

// Whether the heap's own code stores the table, which must be locked already.
inline bool is_heap(Oid relid) {
  Relation table = table_open(relid, NoLock);
  const bool uses_heap = table->rd_tableam == GetHeapamTableAmRoutine();
  table_close(table, NoLock);
  return uses_heap;
}

}  // namespace pg
