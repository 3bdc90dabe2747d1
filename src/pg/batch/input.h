// The input of a batch operator. It takes the batches of any batch operator below, even through an Append, and collects
// the rows of other nodes into batches of its own.
#pragma once

#include "pg/batch/node.h"
#include "pg/batch/spill.h"

namespace pg::batch {

class Input final : public Columns {
 public:
  // Starts `plan` as a child of `parent`.
  Input(PlanState* parent, Plan* plan, int flags);

  PlanState* child() const { return child_; }

  // The next batch, with row indexes below `limit`. It is empty only at the end.
  Selection next(int limit);
  Vector column(const Var* var, Selection rows) override { return column(var->varattno - 1, rows); }
  // All the columns of the current batch.
  const Vectors& all_columns(Selection rows);

  // Offers a key filter on a column to the batch operators below. See BatchNode::offer_key_filter.
  void offer_key_filter(const Var* var, KeyFilter* filter, bool is_own) const;

  // Takes the further batches from a file that `all_columns` were written to.
  void read_from(SpillFile* file) { file_ = file; }
  // During a rescan: whether the child may now return other rows.
  bool has_changed() const { return child_->chgParam != nullptr; }
  // Starts the child again.
  void rescan();

 private:
  Vector column(int index, Selection rows) {
    return source_ != nullptr ? source_->returned_column(index, rows) : collected_.columns[index];
  }
  void ask_for_batches(PlanState* node, List* relays, const bool* relays_are_ready);
  const Vectors& own_vectors();
  Selection collect_rows(TupleTableSlot* first);

  PlanState* child_;
  Workspace workspace_;
  Vectors loaded_;
  Vectors collected_{};      // Allocated when the first row comes.
  List* batch_nodes_ = NIL;  // Those that return batches to this input, and may take key filters.
  int limit_ = 0;
  BatchNode* source_ = nullptr;        // The node whose batch is current. Null for a collected one.
  TupleTableSlot* waiting_ = nullptr;  // A token that came while rows were being collected.
  SpillFile* file_ = nullptr;
  bool has_ended_ = false;
};

}  // namespace pg::batch
