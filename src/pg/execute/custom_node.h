// What all of our CustomScans have in common.
#pragma once

#include "pg/support/attachment.h"

extern "C" {
#include "executor/executor.h"
#include "nodes/extensible.h"
}

namespace pg {

// Makes a plan's target list its scan row, and gives it a target list that returns that row as it is.
void move_targets_to_scan_row(CustomScan* node);

// Whether the slot holds no row, but stands for the current batch of a batch operator. Only a reader that has asked for
// batches gets one.
inline bool is_batch_token(const TupleTableSlot* slot) { return slot != nullptr && slot->tts_ops == nullptr; }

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
