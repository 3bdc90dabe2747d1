#include "pg/emit/emitter.h"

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
  Emitted top = emit(plan, plan.rel->columns);
  if (scrolls && !ExecSupportsBackwardScan(top.plan)) top = materialize(top);
  top.plan->initPlan = list_concat(statement_initplans_, top.plan->initPlan);
  number_aggregates();
  if (statement_.glob->paramExecTypes != NIL) find_param_dependencies(top.plan);
  return top.plan;
}

Emitted Emitter::emit(const PhysicalPlan& plan, const ColumnSet& needed) {
  ir::check_interrupts();
  List* const enclosing = std::exchange(local_initplans_, NIL);
  Emitted emitted = ir::is_enforcer(plan.step.algorithm) ? emit_enforcer(plan, needed) : emit_operator(plan, needed);
  emitted.plan->initPlan = list_concat(emitted.plan->initPlan, std::exchange(local_initplans_, enclosing));
  set_estimates(emitted, plan);
  return emitted;
}

Emitted Emitter::emit_operator(const PhysicalPlan& plan, const ColumnSet& needed) {
  const Rel rel = plan.rel;
  switch (rel->op->kind()) {
    case ir::kind_of<ir::Scan>(): return emit_scan(plan);
    case ir::kind_of<ir::Generate>(): return emit_generate(rel->as<ir::Generate>());
    case ir::kind_of<ir::Values>(): return emit_values(rel->as<ir::Values>());
    case ir::kind_of<ir::CteScan>(): return emit_cte_scan(rel->as<ir::CteScan>(), needed);
    case ir::kind_of<ir::With>(): return emit_with(plan, needed);
    case ir::kind_of<ir::Project>(): return emit_project(plan, needed);
    case ir::kind_of<ir::ProjectSet>(): return emit_project_set(plan, needed);
    case ir::kind_of<ir::Join>():
    case ir::kind_of<ir::Apply>(): return emit_join(plan, needed);
    case ir::kind_of<ir::Aggregate>(): return emit_aggregate(plan, needed);
    case ir::kind_of<ir::Window>(): return emit_window(plan, needed);
    case ir::kind_of<ir::Limit>(): return emit_limit(plan, needed);
    case ir::kind_of<ir::SetOp>(): return emit_union(plan, needed);
    case ir::kind_of<ir::RecursiveUnion>(): return emit_recursive_union(plan);
    case ir::kind_of<ir::Output>(): return emit_exactly(plan.input(), rel->as<ir::Output>().columns);
    case ir::kind_of<ir::Filter>():
      return filter(emit_input(plan, 0, needed | rel->op->reads), ir::conjuncts(rel->as<ir::Filter>().predicate));
    case ir::kind_of<ir::DistinctOn>(): {
      const ColumnSet& keys = rel->as<ir::DistinctOn>().keys;
      return unique(emit_narrow(plan, 0, needed | keys), keys.list());
    }
    // These have done their work by now, by what they asked of their input or by what they kept from it.
    case ir::kind_of<ir::Narrow>():
    case ir::kind_of<ir::Sort>():
    case ir::kind_of<ir::Barrier>(): return emit_input(plan, 0, needed);
    default: throw ir::InternalError{"an operator has no executor node"};
  }
}

Emitted Emitter::emit_input(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed) {
  return emit(plan.input(index), needed & plan.input(index).rel->columns);
}

Emitted Emitter::emit_narrow(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed) {
  Emitted input = emit_input(plan, index, needed);
  const ColumnSet kept = needed & plan.input(index).rel->columns;
  if (!can_fuse(input, {})) return input;
  return project(std::move(input), outputs_for(kept));
}

Emitted Emitter::emit_exactly(const PhysicalPlan& plan, Span<ColumnId> columns) {
  Vec<ir::Item> outputs;
  for (const ColumnId column : columns) outputs.push_back({column, build_.column(column)});
  const Span<ColumnId> enclosing = std::exchange(result_columns_, columns);
  Emitted emitted = emit(plan, ColumnSet(columns));
  result_columns_ = enclosing;
  return project(std::move(emitted), outputs);
}

Plan* Emitter::allocate_node(std::size_t bytes, NodeTag tag, Plan* input) {
  auto* plan = static_cast<Plan*>(palloc0(bytes));
  plan->type = tag;
  plan->plan_node_id = statement_.glob->lastPlanNodeId++;
  plan->parallel_safe = in_worker_;
  plan->lefttree = input;
  if (input != nullptr) {
    plan->startup_cost = input->startup_cost;
    plan->total_cost = input->total_cost;
    plan->plan_rows = input->plan_rows;
    plan->plan_width = input->plan_width;
  }
  return plan;
}

void Emitter::set_estimates(Emitted& emitted, const PhysicalPlan& plan) const {
  emitted.plan->startup_cost = plan.cost.startup;
  emitted.plan->total_cost = plan.cost.total;
  emitted.plan->plan_rows = clamp_row_est(plan.rows);
  emitted.plan->plan_width = static_cast<int>(estimator_.width(ColumnSet(emitted.layout)));
}

// Only now are the target lists final. The server also finds the calls that can share a state, such as sum and avg.
void Emitter::number_aggregates() const {
  for (Agg* aggregate : aggregates_) {
    PlannerInfo* root = make_empty_root(statement_.glob);
    preprocess_aggrefs(root, as_node(aggregate->plan.targetlist));
    preprocess_aggrefs(root, as_node(aggregate->plan.qual));
  }
}

// Without this, a rescan would not know which nodes to reset, and each outer row would get the first one's answer.
void Emitter::find_param_dependencies(Plan* top) {
  PlannerGlobal* glob = statement_.glob;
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

  Bitmapset* initplan_results = nullptr;
  for (const SubPlan* initplan : each<SubPlan>(statement_initplans_)) {
    for (int i = 0; i < list_length(initplan->setParam); ++i)
      initplan_results = bms_add_member(initplan_results, list_nth_int(initplan->setParam, i));
  }
  for (Plan* gather : gathers_) {
    (IsA(gather, Gather) ? as<Gather>(gather)->initParam : as<GatherMerge>(gather)->initParam) =
        bms_intersect(gather->lefttree->extParam, initplan_results);
  }
}

}  // namespace pg
