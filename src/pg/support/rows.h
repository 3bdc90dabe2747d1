// Reads and writes rows of the system catalogs and of our own tables directly: under any snapshot, without permission
// checks, and without entering the planner.
#pragma once

#include "pg/server.h"

extern "C" {
#include "access/htup_details.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace pg {

// A table, and the index to search it by. The index's first column must be an Oid.
struct IndexedTable {
  Oid table;
  Oid index;
};

struct Row {
  Relation relation;
  HeapTuple tuple;

  // Returns the value of a column, numbered from one. Returns zero for a null.
  Datum operator[](int attribute) const;

  template <class Form>
  const Form& form() const {
    return *as<Form>(GETSTRUCT(tuple));
  }
};

// Whether any row with these leading index keys passes `test`. The index is scanned backwards, so the newest rows come
// first. A null `snapshot` stands for the catalog snapshot.
bool any_row(IndexedTable source, std::initializer_list<Oid> keys, Snapshot snapshot,
             FunctionRef<bool(const Row&)> test);
void each_row(IndexedTable source, std::initializer_list<Oid> keys, Snapshot snapshot,
              FunctionRef<void(const Row&)> visit);

// Inserts a row, or replaces `old` if that is given. In a column that is passed by reference, a zero value is stored as
// null.
void write_row(Oid table, std::initializer_list<Datum> values, const Row* old = nullptr);

// Replaces the row with this key, or inserts one if there is none. The caller's locks must exclude other writers of
// that key.
void put_row(IndexedTable target, Oid key, std::initializer_list<Datum> values);

// Locks a row for update without waiting. Returns false if another transaction has locked or changed it.
bool try_to_lock(const Row& row);
void delete_row(const Row& row);
void delete_rows(IndexedTable target, Oid key);

// Calls `use` with a snapshot that sees everything committed so far. Works at any isolation level, and in a parallel
// query.
void with_latest_snapshot(FunctionRef<void(Snapshot)> use);

}  // namespace pg
