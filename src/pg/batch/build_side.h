// The build side of a batch hash join: reads the rows, stores what the join needs of them, and indexes them.
#pragma once

#include "batch/join_index.h"
#include "pg/batch/hash_key.h"
#include "pg/batch/input.h"

namespace pg::batch {

class BuildSide {
 public:
  // `vars` are the columns that the join reads of a matching row. A row with a null key matches nothing, and is kept
  // only for a join that returns such rows.
  BuildSide(PlanState* join, int flags, const List* hash_clauses, const List* vars, double probe_rows,
            bool keeps_null_keys);

  // Fills the table from the input, or from the spill's current partition. If the rows do not fit, writes them all to
  // the spill instead, and returns false.
  bool load(Spill& spill);
  void discard();

  // The column of a stored row that holds one of `vars`, or that holds the values of a key with inexact fingerprints.
  int column_of(const Var* var) const { return column_of_attribute_[var->varattno - 1]; }
  int column_of_key(int key) const { return column_of_key_[key]; }

  Input input;
  TableMemory memory;
  // These are null unless the table is loaded.
  RowStore* rows = nullptr;
  const JoinIndex* index = nullptr;
  Entry null_row = nullptr;

 private:
  Selection next_batch(SpillFile* file);
  void insert(Selection batch);
  bool has_null_key(const Vectors& from, int row) const;
  void write_out(const Vectors& from, Selection batch, Spill& spill);
  void spill_table(Spill& spill);
  const Vectors& own_vectors();

  Workspace workspace_;
  double probe_rows_;
  bool keeps_null_keys_;
  Formulas key_values_;
  std::span<HashKey*> keys_;
  std::span<int> column_of_key_;
  std::span<int> column_of_attribute_;
  List* payload_ = NIL;  // The Vars that are stored after the keys.
  // The current batch in the form in which it is stored: the keys' fingerprints, their values, and the payload.
  Vectors stored_{};
  Vectors own_{};  // Storage for such a batch, when it comes from a file or from the table.
  Entry* entries_;
  HashCode null_keys_written_ = 0;
};

}  // namespace pg::batch
