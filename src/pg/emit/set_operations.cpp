// Emits UNION ALL, recursion and stored CTEs.
#include "pg/compat/plan_nodes.h"
#include "pg/emit/registry.h"
#include "physical/operators/cte_producer.h"
#include "physical/operators/gathered_union.h"
#include "physical/operators/recursion.h"
#include "physical/operators/union_all.h"
#include "physical/order.h"

namespace pg {

namespace {

// Whether the plan is the Append of a partitioned table with asynchronous scans, and does nothing but append them.
bool is_plain_async_append(const Plan* plan) {
  return IsA(plan, Append) && as<Append>(plan)->nasyncplans > 0 && plan->initPlan == NIL &&
         !compat::has_partition_pruning(as<Append>(plan));
}

// Has a serial Append run its foreign scans at the same time. It takes over the scans of any such Append among its
// arms, which would otherwise wait for their turn.
void run_asynchronously(const Statement& statement, Append* append) {
  for (Plan* arm : each<Plan>(std::exchange(append->appendplans, NIL))) {
    if (ir::contains(statement.async_scans, arm)) arm->async_capable = true;
    append->appendplans =
        list_concat(append->appendplans, is_plain_async_append(arm) ? as<Append>(arm)->appendplans : list_make1(arm));
  }
  for (const Plan* arm : each<Plan>(append->appendplans)) append->nasyncplans += arm->async_capable ? 1 : 0;
  append->first_partial_plan = list_length(append->appendplans);
}

// Emits input number `index` of a UNION ALL, with its counterparts of the union's columns `layout`.
Plan* emit_arm(Emitter& emitter, const ir::SetOp& op, const PhysicalPlan& plan, std::size_t index,
               Span<ColumnId> layout) {
  Vec<ColumnId> columns;
  for (const ColumnId column : layout) columns.push_back(op.input_columns[index][ir::index_of(op.columns, column)]);
  return emitter.emit_exactly(plan.input(index), columns).plan;
}

Emitted emit_union(Emitter& emitter, const ir::UnionAll& union_all, const PhysicalPlan& plan, const ColumnSet& needed) {
  const Vec<ir::Item> outputs = emitter.outputs_for(needed | ir::columns_of(plan.required.order));
  Vec<ColumnId> layout;
  for (const ir::Item& output : outputs) layout.push_back(output.column);
  // A Parallel Append needs the non-partial arms, each of which one process runs alone, before the partial ones.
  List* non_partial_arms = NIL;
  List* partial_arms = NIL;
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    List*& arms = plan.input(i).required.distribution == ir::Distribution::partial ? partial_arms : non_partial_arms;
    arms = lappend(arms, emit_arm(emitter, union_all.logical, plan, i, layout));
  }
  const int first_partial = list_length(non_partial_arms);
  List* arms = list_concat(non_partial_arms, partial_arms);

  const auto finish = [&](auto* node) {
    compat::set_no_partition_pruning(node);
    const Emitted first{nth<Plan>(arms, 0), layout};
    return emitter.with_targets(&node->plan, outputs, {&first});
  };
  if (plan.required.order.empty()) {
    auto* append = NEW_PLAN(emitter, Append, nullptr);
    append->appendplans = arms;
    append->first_partial_plan = first_partial;
    append->plan.parallel_aware = union_all.is_parallel;
    if (enable_async_append && !emitter.in_worker) run_asynchronously(emitter.statement, append);
    return finish(append);
  }
  auto* merge = NEW_PLAN(emitter, MergeAppend, nullptr);
  merge->mergeplans = arms;
  KeyArrays(emitter.build, plan.required.order, {nullptr, layout}).describe(merge);
  return finish(merge);
}

Emitted emit_gathered_union(Emitter& emitter, const ir::GatheredUnion& op, const PhysicalPlan& plan,
                            const ColumnSet& needed) {
  const Vec<ColumnId> layout = needed.list();
  const bool was_in_worker = std::exchange(emitter.in_worker, true);
  auto* append = NEW_PLAN(emitter, Append, nullptr);
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    Plan* arm = emit_arm(emitter, op.logical, plan, i, layout);
    append->appendplans = lappend(append->appendplans, arm);
    append->plan.total_cost += arm->total_cost / op.workers;
    append->plan.plan_rows += arm->plan_rows / op.workers;
  }
  emitter.in_worker = was_in_worker;
  const List* as_written = std::exchange(append->appendplans, NIL);
  for (const std::size_t arm : ir::GatheredUnion::order_of_arms(plan))
    append->appendplans = lappend(append->appendplans, list_nth(as_written, static_cast<int>(arm)));
  append->first_partial_plan = list_length(append->appendplans);
  append->plan.parallel_aware = true;
  compat::set_no_partition_pruning(append);
  const Emitted rows = emitter.passing_through(&append->plan, {nth<Plan>(append->appendplans, 0), layout});

  auto* gather = NEW_PLAN(emitter, Gather, rows.plan);
  emitter.statement.glob->parallelModeNeeded = true;
  gather->num_workers = op.workers;
  gather->rescan_param = assign_special_exec_param(emitter.statement.root);
  emitter.gathers.push_back(&gather->plan);
  return emitter.passing_through(&gather->plan, rows);
}

Emitted emit_recursive_union(Emitter& emitter, const ir::Recursion& recursion, const PhysicalPlan& plan,
                             const ColumnSet&) {
  const auto& op = recursion.logical;
  auto* node = NEW_PLAN(emitter, RecursiveUnion, emitter.emit_exactly(plan.input(0), op.input_columns[0]).plan);
  node->wtParam = assign_special_exec_param(emitter.statement.root);
  CteSlot slot{op.cte, /*recursive=*/true, 0, node->wtParam};
  for (std::size_t i = 0; i < op.columns.size(); ++i) slot.stored.push_back(static_cast<int>(i));
  emitter.ctes.push_back(slot);
  node->plan.righttree = emitter.emit_exactly(plan.input(1), op.input_columns[1]).plan;
  emitter.ctes.pop_back();

  const Emitted first{node->plan.lefttree, op.columns};
  if (op.distinct) {
    const KeyArrays keys(emitter.build, ir::ascending(op.columns), first);
    node->numCols = keys.count;
    node->dupColIdx = keys.positions;
    node->dupOperators = keys.equality_operators;
    node->dupCollations = keys.collations;
    node->numGroups = clamp_cardinality_to_long(plan.rows);
  }
  return emitter.passing_through(&node->plan, first);
}

Emitted emit_with(Emitter& emitter, const ir::CteProducer& with, const PhysicalPlan& plan, const ColumnSet& needed) {
  const auto& op = with.logical;
  CteSlot slot{op.cte, /*recursive=*/false};
  Vec<ColumnId> columns;
  for (const auto& [column, number] : op.attributes) {
    columns.push_back(column);
    slot.stored.push_back(number);
  }
  // The executor starts subplans in order, so the producer must come before any subplan that reads it.
  slot.plan_id = emitter.add_subplan(emitter.emit_exactly(plan.input(0), columns).plan);
  slot.param = assign_special_exec_param(emitter.statement.root);
  emitter.ctes.push_back(slot);
  Emitted body = emitter.emit_input(plan, 1, needed);
  emitter.ctes.pop_back();
  body.plan->initPlan = lcons(slot.producer(), body.plan->initPlan);
  return body;
}

const Emits<ir::UnionAll, emit_union> union_all_emitter;
const Emits<ir::GatheredUnion, emit_gathered_union> gathered_union_emitter;
const Emits<ir::Recursion, emit_recursive_union> recursion_emitter;
const Emits<ir::CteProducer, emit_with> cte_producer_emitter;

}  // namespace
}  // namespace pg
