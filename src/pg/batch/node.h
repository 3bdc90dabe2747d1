// What all batch operators have in common as executor nodes: returning batches to another of them, or rows to any other
// node.
//
// The plan is a CustomScan. `custom_scan_tlist` has the operator's outputs, and `custom_exprs` its other expressions,
// as a list of lists. The node's own `qual` and `targetlist` come after those, and are evaluated by the server for each
// row as it is returned. A node can return batches only if they do nothing but pick outputs.
#pragma once

#include "pg/batch/expression.h"
#include "pg/batch/key_filter.h"
#include "pg/batch/plans.h"
#include "pg/compat/explain.h"

namespace pg::batch {

class BatchNode {
 public:
  explicit BatchNode(CustomScanState* state, int largest_batch = most_rows);

  // The node behind an executor state, or null if that is not a batch operator's.
  static BatchNode* of(PlanState* state);
  // The node that has returned a token.
  static BatchNode* of(TupleTableSlot* token);

  // Has the node return a token for each batch of at most `*limit` rows, if it can. `relays` are the states of the
  // nodes between it and its reader. While `*relays_are_ready` is false, it returns rows. Returns whether it can.
  bool return_batches(const int* limit, List* relays, const bool* relays_are_ready);
  // The rows of the batch whose token was returned last, and a column of its target list. See `Columns`.
  Selection batch() const { return batch_; }
  Vector returned_column(int index, Selection rows);

  // Lets the node drop the rows whose column `index` of its target list fails the filter. `is_own` says that the filter
  // is the reader's own, so that a scan would only repeat its test.
  void offer_key_filter(int index, KeyFilter* filter, bool is_own);

  // The executor's callbacks.
  TupleTableSlot* next();
  void rescan();
  virtual void end() {}
  virtual void explain(List* ancestors, ExplainState* explain) const = 0;

 protected:
  ~BatchNode() = default;

  // Makes the next batch, with row indexes below `limit`. It may be empty. Nothing at the end.
  virtual std::optional<Selection> produce(int limit) = 0;
  // An entry of `custom_scan_tlist` for the current batch. It is asked for at most once.
  virtual Vector output(int index, Selection rows) = 0;
  virtual void restart() = 0;
  // Takes a key filter on an output that is the column `var` of the node's input or table, or hands it further down.
  virtual void take_key_filter(const Var* var, KeyFilter* filter, bool is_own) = 0;

  const CustomScan* plan() const { return as<CustomScan>(state->ss.ps.plan); }
  List* expressions(Part part) const { return nth<List>(plan()->custom_exprs, static_cast<int>(part)); }
  // During a rescan: whether the expressions may now have other values for the same row.
  bool has_changed(List* expressions) const;
  // Like `keep_passing`, and counts the rows that fail for EXPLAIN ANALYZE.
  Selection filter(Formulas conditions, Selection rows, RowList& out) const;

  void explain_list(const char* label, Part part, List* ancestors, ExplainState* explain) const;
  void explain_conditions(const char* label, List* ancestors, ExplainState* explain) const;
  void explain_removed(const char* cause, double Instrumentation::*counter, ExplainState* explain) const;
  void explain_table(const TableMemory& memory, int64 partitions, ExplainState* explain) const;

  CustomScanState* const state;
  Workspace workspace;  // For the batches that the node makes.

 private:
  int output_index(int returned_index) const;
  bool next_batch(int limit);
  Vector cached_output(int index, Selection rows);
  TupleTableSlot* next_row();

  struct Token {
    TupleTableSlot slot{};
    BatchNode* node;
  } token_;
  const int* reader_limit_ = nullptr;  // Null if the node returns rows.
  List* relays_ = NIL;
  const bool* relays_are_ready_ = nullptr;  // Null if they always are.
  std::span<Vector> outputs_;               // Those that have been made for this batch.
  Selection batch_;
  std::size_t rows_returned_ = 0;
  bool has_ended_ = false;
};

// The executor's state for a batch operator.
struct NodeState {
  CustomScanState scan;
  BatchNode* node;
};

// The callbacks of an operator whose node is a `Node`, constructed from its state and the EXEC_FLAG_* bits.
template <class Node>
constexpr CustomExecMethods execution_of(const char* name) {
  return {
      .CustomName = name,
      .BeginCustomScan =
          [](CustomScanState* state, EState*, int flags) {
            constexpr int reader_flags = EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK;
            as<NodeState>(state)->node = create<Node>(state, flags & ~reader_flags);
          },
      .ExecCustomScan = [](CustomScanState* state) { return as<NodeState>(state)->node->next(); },
      .EndCustomScan = [](CustomScanState* state) { as<NodeState>(state)->node->end(); },
      .ReScanCustomScan = [](CustomScanState* state) { as<NodeState>(state)->node->rescan(); },
      .ExplainCustomScan = [](CustomScanState* state, List* ancestors,
                              ExplainState* explain) { as<NodeState>(state)->node->explain(ancestors, explain); },
  };
}

}  // namespace pg::batch
