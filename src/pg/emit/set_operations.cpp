// UNION ALL, recursion and stored CTEs.
#include "pg/compat/plan_nodes.h"
#include "pg/emit/emitter.h"
#include "physical/order.h"

namespace pg {

Emitted Emitter::emit_union(const PhysicalPlan& plan, const ColumnSet& needed) {
  const auto& op = plan.rel->as<ir::SetOp>();
  const Vec<ir::Item> outputs = outputs_for(needed | ir::columns_of(plan.required.order));
  Vec<ColumnId> layout;
  for (const ir::Item& output : outputs) layout.push_back(output.column);
  // A Parallel Append wants the arms that one process runs alone before those that all share.
  List* whole = NIL;
  List* shared = NIL;
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    Vec<ColumnId> columns;
    for (const ColumnId column : layout) columns.push_back(op.input_columns[i][ir::index_of(op.columns, column)]);
    List*& arms = plan.input(i).required.distribution == ir::Distribution::partial ? shared : whole;
    arms = lappend(arms, emit_exactly(plan.input(i), columns).plan);
  }
  const int first_shared = list_length(whole);
  List* arms = list_concat(whole, shared);

  const auto finish = [&](auto* node) {
    compat::set_no_partition_pruning(node);
    const Emitted first{nth<Plan>(arms, 0), layout};
    return with_targets(&node->plan, outputs, {&first});
  };
  if (plan.required.order.empty()) {
    auto* append = NEW_PLAN(Append, nullptr);
    append->appendplans = arms;
    append->first_partial_plan = first_shared;
    append->plan.parallel_aware = plan.step.parallel_aware;
    return finish(append);
  }
  auto* merge = NEW_PLAN(MergeAppend, nullptr);
  merge->mergeplans = arms;
  KeyArrays(build_, plan.required.order, {nullptr, layout}).describe(merge);
  return finish(merge);
}

Emitted Emitter::emit_recursive_union(const PhysicalPlan& plan) {
  const auto& op = plan.rel->as<ir::RecursiveUnion>();
  auto* node = NEW_PLAN(RecursiveUnion, emit_exactly(plan.input(0), op.input_columns[0]).plan);
  node->wtParam = assign_special_exec_param(statement_.root);
  CteSlot slot{op.cte, true, 0, node->wtParam};
  for (std::size_t i = 0; i < op.columns.size(); ++i) slot.stored.push_back(static_cast<int>(i));
  ctes_.push_back(slot);
  node->plan.righttree = emit_exactly(plan.input(1), op.input_columns[1]).plan;
  ctes_.pop_back();

  const Emitted first{node->plan.lefttree, op.columns};
  if (op.distinct) {
    const KeyArrays keys(build_, ir::ascending(op.columns), first);
    node->numCols = keys.count;
    node->dupColIdx = keys.positions;
    node->dupOperators = keys.equality_operators;
    node->dupCollations = keys.collations;
    node->numGroups = clamp_cardinality_to_long(plan.rows);
  }
  return passing_through(&node->plan, first);
}

Emitted Emitter::emit_with(const PhysicalPlan& plan, const ColumnSet& needed) {
  const auto& op = plan.rel->as<ir::With>();
  CteSlot slot{op.cte, false};
  Vec<ColumnId> columns;
  for (const auto& [column, number] : op.attributes) {
    columns.push_back(column);
    slot.stored.push_back(number);
  }
  // The executor starts subplans in order, so the producer must come before any subplan that reads it.
  slot.plan_id = add_subplan(emit_exactly(plan.input(0), columns).plan);
  slot.param = assign_special_exec_param(statement_.root);
  ctes_.push_back(slot);
  Emitted body = emit_input(plan, 1, needed);
  ctes_.pop_back();

  SubPlan* producer = makeNode(SubPlan);
  producer->subLinkType = CTE_SUBLINK;
  producer->plan_id = slot.plan_id;
  producer->plan_name = psprintf("CTE %s", op.cte->name);
  producer->setParam = list_make1_int(slot.param);
  body.plan->initPlan = lcons(producer, body.plan->initPlan);
  return body;
}

}  // namespace pg
