#include "pg/emit/emitter.h"

#include "pg/emit/registry.h"

extern "C" {
#include "executor/executor.h"
#include "optimizer/prep.h"
#include "optimizer/subselect.h"
}

namespace pg {

AttrNumber Emitted::position(ColumnId column) const {
  const std::size_t index = ir::index_of(layout, column);
  if (index == layout.size()) throw ir::InternalError{"a plan node lacks a column that its parent needs"};
  return static_cast<AttrNumber>(index + 1);
}

Plan* Emitter::emit_statement(const PhysicalPlan& plan, bool scrolls) {
  calls_volatile_ = plan.group->has(Features::is_volatile);
  Emitted top = emit(plan, plan.rel->columns);
  if (scrolls && !ExecSupportsBackwardScan(top.plan)) top = materialize(top);
  top.plan->initPlan = list_concat(statement_initplans_, top.plan->initPlan);
  number_aggregates();
  if (statement.glob->paramExecTypes != NIL) find_param_dependencies(top.plan);
  std::erase_if(relations_, [](const NodeRelation& relation) { return relation.node_id < 0; });
  return top.plan;
}

Emitted Emitter::emit(const PhysicalPlan& plan, const ColumnSet& needed) {
  ir::check_interrupts();
  List* const enclosing = std::exchange(local_initplans_, NIL);
  const PhysicalPlan* const parent = std::exchange(current_, &plan);
  Emitted emitted = emitter_for(plan.op())(*this, plan, needed);
  current_ = parent;
  emitted.plan->initPlan = list_concat(emitted.plan->initPlan, std::exchange(local_initplans_, enclosing));
  set_estimates(emitted, plan);
  return emitted;
}

Emitted Emitter::emit_input(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed) {
  return emit(plan.input(index), needed & plan.input(index).group->columns);
}

Emitted Emitter::emit_narrow(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed) {
  Emitted input = emit_input(plan, index, needed);
  const ColumnSet kept = needed & plan.input(index).group->columns;
  if (!can_fuse(input, {})) return input;
  return project(std::move(input), outputs_for(kept));
}

Emitted Emitter::emit_exactly(const PhysicalPlan& plan, Span<ColumnId> columns) {
  Vec<ir::Item> outputs;
  for (const ColumnId column : columns) outputs.push_back({column, build.column(column)});
  const Span<ColumnId> enclosing = std::exchange(result_columns_, columns);
  Emitted emitted = emit(plan, ColumnSet(columns));
  result_columns_ = enclosing;
  return project(std::move(emitted), outputs);
}

Plan* Emitter::allocate_node(std::size_t bytes, NodeTag tag, Plan* input) {
  auto* plan = static_cast<Plan*>(palloc0(bytes));
  plan->type = tag;
  plan->plan_node_id = statement.glob->lastPlanNodeId++;
  plan->parallel_safe = in_worker;
  plan->lefttree = input;
  if (input != nullptr) {
    // A node starts with the estimates of its input.
    plan->startup_cost = input->startup_cost;
    plan->total_cost = input->total_cost;
    plan->plan_rows = input->plan_rows;
    plan->plan_width = input->plan_width;
    // It also takes its input's relation key. A Hash, Material or Memoize keeps both, as no operator stands for it.
    const NodeRelation below = ir::slot(relations_, input->plan_node_id);
    if (below.node_id >= 0) ir::slot(relations_, plan->plan_node_id) = {plan->plan_node_id, below.key};
  }
  return plan;
}

void Emitter::set_estimates(Emitted& emitted, const PhysicalPlan& plan) {
  emitted.plan->startup_cost = plan.cost.startup;
  emitted.plan->total_cost = plan.cost.total;
  emitted.plan->plan_rows = clamp_row_est(plan.rows);
  emitted.plan->plan_width = static_cast<int>(estimator.width(ColumnSet(emitted.layout)));
  // If one node implements several operators, the topmost gets here last, so the node keeps that operator's key.
  ir::slot(relations_, emitted.plan->plan_node_id) = {emitted.plan->plan_node_id, estimator.key(plan.group)};
}

// Has the server number each Agg's calls and transition states, which calls such as sum and avg may share. This must
// wait until the target lists are final.
void Emitter::number_aggregates() const {
  for (Agg* aggregate : aggregates) {
    PlannerInfo* root = make_empty_root(statement.glob);
    preprocess_aggrefs(root, as_node(aggregate->plan.targetlist));
    preprocess_aggrefs(root, as_node(aggregate->plan.qual));
  }
}

// Records the Params that each node depends on, and the InitPlan results that each Gather sends to its workers. Without
// this, a rescan would not know which nodes to reset, and each outer row would get the first one's answer.
void Emitter::find_param_dependencies(Plan* top) {
  PlannerGlobal* glob = statement.glob;
  // The server looks up each SubqueryScan's own root, only to check which Params it may use. One root serves all.
  PlannerInfo* root = make_empty_root(glob);
  root->outer_params = bms_add_range(nullptr, 0, list_length(glob->paramExecTypes) - 1);
  RelOptInfo* any_rel = makeNode(RelOptInfo);
  any_rel->subroot = root;
  root->simple_rel_array_size = list_length(glob->finalrtable) + 1;
  root->simple_rel_array = new_array<RelOptInfo*>(root->simple_rel_array_size);
  std::fill_n(root->simple_rel_array, root->simple_rel_array_size, any_rel);

  for (const int id : own_subplans_) SS_finalize_plan(root, nth<Plan>(glob->subplans, id - 1));
  SS_finalize_plan(root, top);

  // Before a recheck, the executor runs every InitPlan that the Recheck node depends on. Its input's are not needed,
  // and a CASE may be guarding them.
  for (CustomScan* recheck : rechecks) {
    CustomScan alone = *recheck;
    alone.scan.plan.lefttree = nullptr;
    SS_finalize_plan(root, &alone.scan.plan);
    recheck->scan.plan.extParam = alone.scan.plan.extParam;
  }

  Bitmapset* initplan_results = nullptr;
  for (const SubPlan* initplan : each<SubPlan>(statement_initplans_)) {
    for (int i = 0; i < list_length(initplan->setParam); ++i)
      initplan_results = bms_add_member(initplan_results, list_nth_int(initplan->setParam, i));
  }
  for (Plan* gather : gathers) {
    (IsA(gather, Gather) ? as<Gather>(gather)->initParam : as<GatherMerge>(gather)->initParam) =
        bms_intersect(gather->lefttree->extParam, initplan_results);
  }
}

}  // namespace pg
