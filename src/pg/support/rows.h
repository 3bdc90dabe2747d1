// Reads and writes the rows of catalogs and of our own tables directly: under any snapshot, whoever the user is, and
// without entering the planner.
#pragma once

#include "pg/server.h"

extern "C" {
#include "access/htup_details.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace pg {

// A table, and an index whose first column is an Oid.
struct IndexedTable {
  Oid table;
  Oid index;
};

struct Row {
  Relation relation;
  HeapTuple tuple;

  // Zero for null.
  Datum operator[](int attribute) const;

  template <class Form>
  const Form& form() const {
    return *as<Form>(GETSTRUCT(tuple));
  }
};

// Returns whether some row with these leading keys passes the test. The rows come from the end of the index, where the
// newest are. A null snapshot stands for the catalogs' own.
bool any_row(IndexedTable source, std::initializer_list<Oid> keys, Snapshot snapshot,
             FunctionRef<bool(const Row&)> test);
void each_row(IndexedTable source, std::initializer_list<Oid> keys, Snapshot snapshot,
              FunctionRef<void(const Row&)> visit);

// A zero is null in a column that is passed by reference. `old` is the row to replace, if any.
void write_row(Oid table, std::initializer_list<Datum> values, const Row* old = nullptr);

// Replaces the row that has this key, if there is one. The caller's locks must keep other writers of it away.
void put_row(IndexedTable target, Oid key, std::initializer_list<Datum> values);

// False if another open transaction has the row.
bool try_to_lock(const Row& row);
void delete_row(const Row& row);
void delete_rows(IndexedTable target, Oid key);

// Sees all that has been committed by now, whatever the isolation level and in a parallel query too.
void with_latest_snapshot(FunctionRef<void(Snapshot)> use);

}  // namespace pg
