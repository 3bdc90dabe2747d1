// What the CustomScans that choose between two plans have in common.
#pragma once

#include "pg/compat/explain.h"
#include "pg/support/attachment.h"

extern "C" {
#include "executor/executor.h"
#include "nodes/extensible.h"
#include "utils/tuplestore.h"
}

namespace pg {

// The start of such a node's state. The plans are the node's `lefttree` and `righttree`, and return the same columns.
struct TwoPlans {
  CustomScanState scan;
  int flags;         // The EXEC_FLAG_* bits with which to start the plans.
  int64 choices[2];  // How often each plan has supplied the rows, for EXPLAIN ANALYZE.

  // Starts the first plan. Starts the second too only if EXPLAIN may show it, as most executions never run it.
  void begin(EState* estate, int executor_flags);
  PlanState* first() const { return scan.ss.ps.lefttree; }
  PlanState* second();
  void end();

  // Shows `choices` in EXPLAIN ANALYZE, under these labels.
  void explain_choices(const char* first_label, const char* second_label, ExplainState* explain) const;
};

// Allocates a zeroed state of type `State`, which starts with a CustomScanState.
template <class State>
Node* new_custom_state(const CustomExecMethods& methods) {
  auto* state = static_cast<CustomScanState*>(palloc0(sizeof(State)));
  NodeSetTag(state, T_CustomScanState);
  state->methods = &methods;
  return as_node(state);
}

// Makes `row`, which may be empty, the node's current scan row, without copying its values.
TupleTableSlot* as_scan_row(ScanState* node, TupleTableSlot* row);

// Returns the node's next row, which `next` supplies, after any projection.
TupleTableSlot* scan_with(CustomScanState* node, ExecScanAccessMtd next);

// Stores a struct of plain numbers in a CustomScan, and reads it back.
template <class Settings>
void store_settings(CustomScan* node, const Settings& settings) {
  node->custom_private = list_make1(pack_node(Span<Settings>(&settings, 1)));
}

template <class Settings>
Settings stored_settings(const CustomScanState* node) {
  return unpack<Settings>(nth<Const>(as<CustomScan>(node->ss.ps.plan)->custom_private, 0)->constvalue)[0];
}

}  // namespace pg
