#include "pg/emit/batches.h"
#include "pg/support/heap.h"

#include "pg/batch/expression.h"
#include "pg/emit/registry.h"
#include "physical/operators/batch_compute.h"
#include "physical/operators/row_batcher.h"

namespace pg {
namespace {

// A table's policies may read system columns or call volatile functions, whatever the query does.
bool can_scan_in_batches(const Emitter& emitter, const Scan* scan) {
  Node* expressions = as_node(list_make2(scan->plan.targetlist, scan->plan.qual));
  for (const Var* var : each<Var>(batch::columns_read(expressions))) {
    if (var->varattno <= 0) return false;
  }
  return is_heap(rt_fetch(scan->scanrelid, emitter.statement.glob->finalrtable)->relid) &&
         !contain_volatile_functions(expressions);
}

Emitted emit_batch_compute(Emitter& emitter, const ir::BatchCompute& op, const PhysicalPlan& plan,
                           const ColumnSet& needed) {
  const Vec<ir::Item> outputs = emitter.outputs_for(needed, op.items);
  const Emitted input =
      emitter.emit_narrow(plan, 0, ir::columns_read_by(outputs) | emitter.build.all_of(op.conditions)->columns);
  auto* node = NEW_PLAN(emitter, CustomScan, input.plan);
  return finish_batch_node(emitter.with_targets(&node->scan.plan, outputs, {&input}), batch::compute_methods,
                           {.conditions = emitter.conditions(op.conditions, {&input})});
}

// The batch operator above collects the rows itself.
Emitted emit_row_batcher(Emitter& emitter, const ir::RowBatcher&, const PhysicalPlan& plan, const ColumnSet& needed) {
  return emitter.emit_input(plan, 0, needed);
}

const Emits<ir::BatchCompute, emit_batch_compute> batch_compute_emitter;
const Emits<ir::RowBatcher, emit_row_batcher> row_batcher_emitter;

}  // namespace

Emitted finish_batch_node(Emitted node, const CustomScanMethods& methods, const BatchExpressions& expressions) {
  auto* scan = as<CustomScan>(node.plan);
  scan->methods = &methods;
  scan->flags = CUSTOMPATH_SUPPORT_PROJECTION;
  scan->custom_exprs =
      list_make4(node.plan->targetlist, expressions.conditions, expressions.hash_clauses, expressions.group_keys);
  move_targets_to_scan_row(scan);
  // Without a list of its own, the scan row of a table's scan would be the table's whole row.
  if (scan->custom_scan_tlist == NIL)
    scan->custom_scan_tlist = list_make1(makeTargetEntry(as<Expr>(makeBoolConst(true, false)), 1, nullptr, false));
  return node;
}

Plan* with_batch_scans(const Emitter& emitter, Plan* plan) {
  check_stack_depth();
  if (IsA(plan, Result) && plan->lefttree != nullptr) plan->lefttree = with_batch_scans(emitter, plan->lefttree);
  for (int i = 0; IsA(plan, Append) && i < list_length(as<Append>(plan)->appendplans); ++i) {
    void*& child = lfirst(list_nth_cell(as<Append>(plan)->appendplans, i));
    child = with_batch_scans(emitter, static_cast<Plan*>(child));
  }
  if (!IsA(plan, SeqScan) || !can_scan_in_batches(emitter, as<Scan>(plan))) return plan;
  CustomScan* node = makeNode(CustomScan);
  node->scan = *as<Scan>(plan);
  NodeSetTag(node, T_CustomScan);
  node->custom_relids = bms_make_singleton(static_cast<int>(node->scan.scanrelid));
  return finish_batch_node({&node->scan.plan}, batch::scan_methods,
                           {.conditions = std::exchange(node->scan.plan.qual, NIL)})
      .plan;
}

}  // namespace pg
