#include "pg/batch/node.h"

extern "C" {
#include "utils/ruleutils.h"
}

namespace pg::batch {

BatchNode::BatchNode(CustomScanState* state, int largest_batch)
    : state(state),
      workspace(&state->ss.ps, largest_batch),
      token_{.node = this},
      outputs_(new_span<Vector>(list_length(expressions(Part::outputs)))) {}

BatchNode* BatchNode::of(PlanState* state) { return is_batch_plan(state->plan) ? as<NodeState>(state)->node : nullptr; }

BatchNode* BatchNode::of(TupleTableSlot* token) { return reinterpret_cast<Token*>(token)->node; }

bool BatchNode::return_batches(const int* limit, List* relays, const bool* relays_are_ready) {
  const Plan& own = plan()->scan.plan;
  for (const TargetEntry* entry : each<TargetEntry>(own.targetlist)) {
    if (!IsA(entry->expr, Var)) return false;
  }
  if (own.qual != NIL) return false;
  reader_limit_ = limit;
  relays_are_ready_ = relays_are_ready;
  relays_ = lappend(list_copy(relays), state);
  return true;
}

int BatchNode::output_index(int returned_index) const {
  return as<Var>(nth<TargetEntry>(plan()->scan.plan.targetlist, returned_index)->expr)->varattno - 1;
}

void BatchNode::offer_key_filter(int index, KeyFilter* filter, bool is_own) {
  check_stack_depth();
  const Expr* output = nth<TargetEntry>(expressions(Part::outputs), output_index(index))->expr;
  if (IsA(output, Var)) take_key_filter(as<Var>(output), filter, is_own);
}

bool BatchNode::next_batch(int limit) {
  batch_ = {};
  rows_returned_ = 0;
  while (batch_.empty() && !has_ended_) {
    CHECK_FOR_INTERRUPTS();
    const std::optional<Selection> made = produce(workspace.start_batch(limit));
    has_ended_ = !made;
    batch_ = made.value_or(Selection());
  }
  std::ranges::fill(outputs_, Vector());
  return !has_ended_;
}

Vector BatchNode::cached_output(int index, Selection rows) {
  if (outputs_[index].values == nullptr) outputs_[index] = output(index, rows);
  return outputs_[index];
}

// The work happens while the reader runs, but its time belongs to this node.
Vector BatchNode::returned_column(int index, Selection rows) {
  check_stack_depth();
  const int output = output_index(index);
  Instrumentation* instrument = state->ss.ps.instrument;
  if (instrument == nullptr || outputs_[output].values != nullptr) return cached_output(output, rows);
  InstrStartNode(instrument);
  const Vector column = cached_output(output, rows);
  InstrStopNode(instrument, 0);
  return column;
}

TupleTableSlot* BatchNode::next_row() {
  TupleTableSlot* slot = ExecClearTuple(state->ss.ss_ScanTupleSlot);
  if (rows_returned_ == batch_.size()) {
    if (!next_batch(workspace.capacity)) return slot;
    for (std::size_t i = 0; i < outputs_.size(); ++i) cached_output(static_cast<int>(i), batch_);
  }
  const RowIndex row = batch_[rows_returned_++];
  MemoryContext caller = MemoryContextSwitchTo(workspace.memory);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    slot->tts_isnull[i] = outputs_[i].is_null(row);
    slot->tts_values[i] = datum_of(outputs_[i], row, /*is_packed=*/true);
  }
  MemoryContextSwitchTo(caller);
  return ExecStoreVirtualTuple(slot);
}

TupleTableSlot* BatchNode::next() {
  // A batch that was begun row by row is finished that way.
  if (reader_limit_ == nullptr || (relays_are_ready_ != nullptr && !*relays_are_ready_) ||
      rows_returned_ < batch_.size())
    return scan_with(state, [](ScanState* scan) { return as<NodeState>(scan)->node->next_row(); });
  if (!next_batch(*reader_limit_)) return nullptr;
  rows_returned_ = batch_.size();
  // The executor counts the token as one row.
  for (PlanState* relay : each<PlanState>(relays_)) {
    if (relay->instrument != nullptr) InstrUpdateTupleCount(relay->instrument, static_cast<double>(batch_.size() - 1));
  }
  return &token_.slot;
}

void BatchNode::rescan() {
  batch_ = {};
  rows_returned_ = 0;
  has_ended_ = false;
  restart();
}

bool BatchNode::has_changed(List* expressions) const {
  const Bitmapset* changed = state->ss.ps.chgParam;
  if (changed == nullptr) return false;
  return workspace.in_scratch([&] {
    return contain_subplans(as_node(expressions)) || bms_overlap(changed, pull_paramids(as<Expr>(expressions)));
  });
}

Selection BatchNode::filter(Formulas conditions, Selection rows, RowList& out) const {
  const std::size_t before = rows.size();
  rows = keep_passing(conditions, rows, out);
  InstrCountFiltered2(state, static_cast<double>(before - rows.size()));
  return rows;
}

void BatchNode::explain_list(const char* label, Part part, List* ancestors, ExplainState* explain) const {
  List* list = expressions(part);
  if (list == NIL) return;
  List* context = set_deparse_context_plan(explain->deparse_cxt, state->ss.ps.plan, ancestors);
  const bool qualifies = explain->verbose || (plan()->scan.scanrelid == 0 && list_length(explain->rtable) > 1);
  const auto text = [&](Node* node) { return deparse_expression(node, context, qualifies, /*showimplicit=*/false); };
  if (part != Part::group_keys) return ExplainPropertyText(label, text(as_node(make_ands_explicit(list))), explain);
  List* texts = NIL;
  for (Node* key : each<Node>(list)) texts = lappend(texts, text(key));
  ExplainPropertyList(label, texts, explain);
}

void BatchNode::explain_conditions(const char* label, List* ancestors, ExplainState* explain) const {
  explain_list(label, Part::conditions, ancestors, explain);
  explain_removed(label, &Instrumentation::nfiltered2, explain);
}

void BatchNode::explain_removed(const char* cause, double Instrumentation::*counter, ExplainState* explain) const {
  const Instrumentation* instrument = state->ss.ps.instrument;
  if (!explain->analyze || instrument == nullptr || instrument->nloops == 0 || instrument->*counter == 0) return;
  ExplainPropertyFloat(psprintf("Rows Removed by %s", cause), nullptr, instrument->*counter / instrument->nloops, 0,
                       explain);
}

void BatchNode::explain_table(const TableMemory& memory, int64 partitions, ExplainState* explain) const {
  if (!explain->analyze) return;
  ExplainPropertyInteger("Peak Memory Usage", "kB", static_cast<int64>(memory.peak() / 1024), explain);
  if (partitions > 0) ExplainPropertyInteger("Spilled Partitions", nullptr, partitions, explain);
}

}  // namespace pg::batch
