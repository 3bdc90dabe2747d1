// Emits the operators that change course while they run, as the CustomScans of pg/execute/.
#include "pg/emit/registry.h"
#include "pg/execute/adaptive_join.h"
#include "pg/execute/budgeted_walk.h"
#include "physical/operators/adaptive_join.h"
#include "physical/operators/budgeted_walk.h"

namespace pg {
namespace {

// Makes the columns of `source` both the node's scan row and its output.
Emitted with_scan_row(CustomScan* node, const Emitted& source) {
  move_targets_to_scan_row(node);
  return {&node->scan.plan, source.layout};
}

// A CustomScan that returns the rows of `input`.
Emitted custom_scan_over(Emitter& emitter, const Emitted& input, const CustomScanMethods& methods) {
  auto* node = NEW_PLAN(emitter, CustomScan, input.plan);
  node->methods = &methods;
  return with_scan_row(node, emitter.passing_through(&node->scan.plan, input));
}

template <class Settings>
Emitted emit_two_plans(Emitter& emitter, const PhysicalPlan& plan, const ColumnSet& needed,
                       const CustomScanMethods& methods, const Settings& settings) {
  Vec<ColumnId> columns;
  for (const ir::Item& output : emitter.outputs_for(needed)) columns.push_back(output.column);
  Emitted emitted = custom_scan_over(emitter, emitter.emit_exactly(plan.input(0), columns), methods);
  emitted.plan->righttree = emitter.emit_exactly(plan.input(1), columns).plan;
  store_settings(as<CustomScan>(emitted.plan), settings);
  return emitted;
}

Emitted emit_budgeted_walk(Emitter& emitter, const ir::BudgetedWalk& op, const PhysicalPlan& plan,
                           const ColumnSet& needed) {
  const ir::CostParameters& costs = emitter.estimator.costs();
  return emit_two_plans(emitter, plan, needed, budgeted_walk_methods,
                        WalkSettings{op.budget, op.safe_cost, op.row_cost, 2 * costs.cpu_tuple,
                                     costs.adaptive.walk_page_tuples * costs.cpu_tuple, costs.seq_page});
}

Emitted emit_adaptive_join(Emitter& emitter, const ir::AdaptiveJoin& op, const PhysicalPlan& plan,
                           const ColumnSet& needed) {
  BufferedRows rows{assign_special_exec_param(emitter.statement.root)};
  BufferedRows* const enclosing = std::exchange(emitter.buffered_rows, &rows);
  const auto threshold = static_cast<int64>(std::min<double>(op.threshold, INT_MAX));
  Emitted emitted = emit_two_plans(emitter, plan, needed, adaptive_join_methods,
                                   AdaptiveJoinSettings{threshold, rows.param, op.expects_many});
  emitter.buffered_rows = enclosing;
  return emitted;
}

// An Outer Rows node without an input. A range-table entry gives its columns names for EXPLAIN.
Emitted reader_of(Emitter& emitter, const BufferedRows& rows) {
  auto* node = NEW_PLAN(emitter, CustomScan, nullptr);
  node->methods = &outer_rows_methods;
  Vec<ir::Attribute> attributes;
  for (const ColumnId column : rows.layout) attributes.push_back({column, static_cast<int>(attributes.size() + 1)});
  const Emitted named =
      emitter.finish_scan(&node->scan, emitter.make_entry(RTE_SUBQUERY, "outer_rows", rows.layout), attributes);
  node->custom_relids = bms_make_singleton(static_cast<int>(std::exchange(node->scan.scanrelid, 0)));
  return with_scan_row(node, named);
}

Emitted emit_outer_rows(Emitter& emitter, const ir::OuterRows& op, const PhysicalPlan& plan, const ColumnSet& needed) {
  BufferedRows& rows = *emitter.buffered_rows;
  Emitted emitted =
      plan.inputs.empty()
          ? reader_of(emitter, rows)
          : custom_scan_over(emitter, emitter.emit_narrow(plan, 0, needed | op.read_by_other), outer_rows_methods);
  rows.layout = emitted.layout;
  Param* param = makeNode(Param);
  param->paramkind = PARAM_EXEC;
  param->paramid = rows.param;
  param->paramtype = INTERNALOID;
  as<CustomScan>(emitted.plan)->custom_exprs = list_make1(param);
  return emitted;
}

const Emits<ir::BudgetedWalk, emit_budgeted_walk> budgeted_walk_emitter;
const Emits<ir::AdaptiveJoin, emit_adaptive_join> adaptive_join_emitter;
const Emits<ir::OuterRows, emit_outer_rows> outer_rows_emitter;

}  // namespace
}  // namespace pg
