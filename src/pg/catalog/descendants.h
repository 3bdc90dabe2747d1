// A summary of all the partitions or inheritance children of a table, at every depth. It takes no locks, and is cached
// until one of them changes, so that a statement over thousands of partitions does not read them all.
//
// A concurrent change may be missed for a moment. So the summary guides the search, and no result depends on it.
#pragma once

#include "pg/catalog/key_shape.h"

namespace pg {

struct Descendants {
  Vec<KeyShape> keys;  // Their distinct indexes and partition keys, in the table's attribute numbers.
  Vec<Oid> wrappers;   // The distinct foreign-data wrappers of those that are foreign tables.
};

Descendants summarize_descendants(Oid table);

// Whether the entry is a foreign table, or is read with descendants that are.
bool has_foreign_rows(const RangeTblEntry* table);

// The foreign-data wrapper of a foreign table, or InvalidOid if the table has been dropped.
Oid wrapper_of(Oid foreign_table);

}  // namespace pg
