// The ledger of a live view: what it has to remember beside its own rows. It is the view's part of `live_ledger`.
//
// An entry is found by a hash of its keys. There is one
// - for each group, with its keys, its states and the address of its row in the view;
// - for each value that a `count(DISTINCT)` has met in a group, with the number of rows that have it: a *tally*;
// - for each row of a view without grouping, with only its address.
#pragma once

#include "pg/live/row_type.h"
#include "pg/views/keyed_table.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg::live {

// The entries of one kind. That of the groups has number zero, and a tally has the position of its state.
struct Section {
  int number;
  std::size_t keys;
  RowType type;  // Of the keys, and then the states.

  static Section of_groups(ViewRun& run);
  static Section of_tally(ViewRun& run, std::size_t state);
};

// A change to one entry, and to the view's row that goes with it.
struct Edit {
  ItemPointerData entry{};  // Invalid for a new entry.
  ItemPointerData row{};    // Invalid if the view had no row for it.
  int section = 0;
  int64 hash = 0;
  bool stays = false;  // The entry exists afterwards.
  Datum packed = 0;    // Its values, if it stays and has any.
  std::optional<Values> new_row;
};

// Computes the view's row from a group's keys and states.
class RowMaker {
 public:
  explicit RowMaker(ViewRun& run);

  // Returns nothing for a group that HAVING drops. The row is in the current memory context.
  std::optional<Values> row_of(Values entry) const;
  // Compares the view's rows by their bytes.
  const RowType& type() const { return type_; }

 private:
  RowType type_;
  Vec<ExprState*> outputs_;
  ExprState* having_;
  ExprContext* context_;
};

// Reads and writes the ledger and the view's own rows, under the active snapshot.
class Ledger {
 public:
  // With `writes`, the caller must hold the fold lock.
  Ledger(Oid view, bool writes);
  void close() const;

  // Whether any entry with this hash passes `test`, which gets it as an edit that would delete it.
  bool any_entry(int section, int64 hash, FunctionRef<bool(const Edit&)> test) const;
  // The values of one of the view's rows, which last until the next call.
  Values view_row(ItemPointerData address);
  void each_view_row(FunctionRef<void(ItemPointerData, Values)> visit);

  void apply(const Edit& edit) const;
  // Adds an entry whose row the view already has.
  void add_entry(const Edit& edit) const;
  void remove_row(ItemPointerData address) const;
  void remove_all_entries() const;

 private:
  ItemPointerData write_row(ItemPointerData old, Values values) const;

  KeyedTable entries_;
  Relation view_;
  TupleTableSlot* read_;
  Vec<NullableDatum> values_;
  // Only for writing.
  TupleTableSlot* written_ = nullptr;
  EState* executor_ = nullptr;
  ResultRelInfo* target_ = nullptr;
};

}  // namespace pg::live
