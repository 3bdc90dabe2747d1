#include "pg/batch/input.h"

#include "pg/execute/adaptive_join.h"

namespace pg::batch {

Input::Input(PlanState* parent, Plan* plan, int flags)
    : child_(ExecInitNode(plan, parent->state, flags)),
      workspace_(parent),
      loaded_{new_span<ValueType>(list_length(plan->targetlist)), new_span<Vector>(list_length(plan->targetlist))} {
  for (const TargetEntry* entry : each<TargetEntry>(plan->targetlist))
    loaded_.types[entry->resno - 1] = ValueType::of(as_node(entry->expr));
  ask_for_batches(child_, NIL, /*relays_are_ready=*/nullptr);
}

// An Append and an adaptive join hand on the slots of their inputs without looking into them. So does an Outer Rows
// node, once the rows have been counted. No key filter may apply below it, as the join's other plan needs every row.
void Input::ask_for_batches(PlanState* node, List* relays, const bool* relays_are_ready) {
  check_stack_depth();
  if (BatchNode* batch_node = BatchNode::of(node)) {
    if (batch_node->return_batches(&limit_, relays, relays_are_ready) && relays_are_ready == nullptr)
      batch_nodes_ = lappend(batch_nodes_, batch_node);
    return;
  }
  relays = lappend(list_copy(relays), node);
  if (IsA(node, AppendState)) {
    for (int i = 0; i < as<AppendState>(node)->as_nplans; ++i)
      ask_for_batches(as<AppendState>(node)->appendplans[i], relays, relays_are_ready);
  }
  if (!IsA(node, CustomScanState) || node->ps_ProjInfo != nullptr || node->qual != nullptr) return;
  const CustomScanMethods* methods = as<CustomScan>(node->plan)->methods;
  if (methods == &adaptive_join_methods) ask_for_batches(node->lefttree, relays, relays_are_ready);
  if (methods == &outer_rows_methods && relays_are_ready == nullptr) {
    for (PlanState* outer : each<PlanState>(as<CustomScanState>(node)->custom_ps))
      ask_for_batches(outer, relays, first_plan_is_chosen(node));
  }
}

void Input::offer_key_filter(const Var* var, KeyFilter* filter, bool is_own) const {
  for (BatchNode* node : each<BatchNode>(batch_nodes_)) node->offer_key_filter(var->varattno - 1, filter, is_own);
}

const Vectors& Input::own_vectors() {
  if (collected_.types.data() == nullptr)
    collected_ = loaded_.with_storage(workspace_.capacity, child_->state->es_query_cxt);
  return collected_;
}

Selection Input::next(int limit) {
  source_ = nullptr;
  limit_ = std::min(limit, workspace_.capacity);
  workspace_.start_batch(limit_);
  if (file_ != nullptr) return file_->read(own_vectors(), limit_, workspace_);
  if (has_ended_) return {};
  TupleTableSlot* slot = waiting_ != nullptr ? std::exchange(waiting_, nullptr) : ExecProcNode(child_);
  if (!is_batch_token(slot)) return collect_rows(slot);
  source_ = BatchNode::of(slot);
  return source_->batch();
}

Selection Input::collect_rows(TupleTableSlot* first) {
  const Vectors& out = own_vectors();
  const auto width = static_cast<int>(out.types.size());
  const bool copies = !std::ranges::all_of(out.types, &ValueType::by_value);
  int row = 0;
  for (TupleTableSlot* slot = first;; slot = ExecProcNode(child_)) {
    has_ended_ = TupIsNull(slot);
    if (is_batch_token(slot)) waiting_ = slot;
    if (has_ended_ || waiting_ != nullptr) break;
    slot_getsomeattrs(slot, width);
    for (int i = 0; i < width; ++i)
      out.types[i].store(slot->tts_values[i], slot->tts_isnull[i], out.columns[i], row, workspace_.memory);
    if (++row == limit_ || (copies && workspace_.is_full())) break;
  }
  return first_rows(row);
}

const Vectors& Input::all_columns(Selection rows) {
  for (std::size_t i = 0; i < loaded_.columns.size(); ++i) loaded_.columns[i] = column(static_cast<int>(i), rows);
  return loaded_;
}

void Input::rescan() {
  // A child whose Params have changed starts again by itself.
  if (child_->chgParam == nullptr) ExecReScan(child_);
  source_ = nullptr;
  waiting_ = nullptr;
  file_ = nullptr;
  has_ended_ = false;
}

}  // namespace pg::batch
