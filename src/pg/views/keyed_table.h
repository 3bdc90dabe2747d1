// Direct access to `live_log` and `live_ledger`. Each has the rows of all live views, under an index on its first two
// columns: the view, and a `bigint` key. A view's own values are packed into `bytea` columns, so no table has to be
// created for a view, and none depends on a user's types.
#pragma once

#include "pg/support/rows.h"

extern "C" {
#include "lib/stringinfo.h"
}

namespace pg {

// The class has no destructor: after an error, the transaction's abort closes the table.
class KeyedTable {
 public:
  KeyedTable(IndexedTable source, Oid view, LOCKMODE lock);
  void close() const;

  // Whether any of the view's rows with a key from `first` to `last` passes `test`. They come in the order of the keys.
  bool any_row(int64 first, int64 last, Snapshot snapshot, FunctionRef<bool(const Row&)> test) const;

  // `rest` are the columns after the key. Zero is stored as null in a column that is passed by reference. The row
  // becomes visible along with the other writes of `command`.
  void insert(int64 key, std::initializer_list<Datum> rest, CommandId command) const;
  void update(ItemPointerData address, int64 key, std::initializer_list<Datum> rest) const;
  void remove(ItemPointerData address) const;
  void remove_all(Snapshot snapshot) const;

 private:
  HeapTuple form(int64 key, std::initializer_list<Datum> rest) const;
  void add_to_index(HeapTuple tuple, int64 key) const;

  Oid view_;
  LOCKMODE lock_;
  Relation table_;
  Relation index_;
};

// Packs values of any types into a `bytea`.
class Packer {
 public:
  Packer();
  void add(NullableDatum value, bool by_value, int length);
  Datum finish();

 private:
  StringInfoData bytes_{};
};

// Copies the values out of a `bytea` that Packer has made, into the current memory context.
std::span<NullableDatum> unpack_values(Datum packed);

}  // namespace pg
