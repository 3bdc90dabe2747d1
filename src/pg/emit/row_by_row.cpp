// Emits the operators that handle one row at a time. Most add no node, but change the one below them.
#include "pg/emit/registry.h"
#include "physical/operators/pass_through.h"
#include "physical/operators/projection.h"
#include "physical/operators/query_result.h"
#include "physical/operators/row_filter.h"
#include "physical/operators/set_projection.h"
#include "physical/operators/sorted_subquery.h"

namespace pg {
namespace {

Emitted emit_filter(Emitter& emitter, const ir::RowFilter& op, const PhysicalPlan& plan, const ColumnSet& needed) {
  const ScalarRef predicate = op.logical.predicate;
  return emitter.filter(emitter.emit_input(plan, 0, needed | predicate->columns), ir::conjuncts(predicate));
}

Emitted emit_projection(Emitter& emitter, const ir::Projection& op, const PhysicalPlan& plan, const ColumnSet& needed) {
  const Vec<ir::Item> outputs = emitter.outputs_for(needed, op.logical.items);
  return emitter.project(emitter.emit_input(plan, 0, ir::columns_read_by(outputs)), outputs);
}

Emitted emit_set_projection(Emitter& emitter, const ir::SetProjection& op, const PhysicalPlan& plan,
                            const ColumnSet& needed) {
  const Vec<ir::Item> outputs = emitter.outputs_for(needed, op.logical.items);
  const Emitted input = emitter.emit_input(plan, 0, ir::columns_read_by(outputs));
  return emitter.with_targets(&NEW_PLAN(emitter, ProjectSet, input.plan)->plan, outputs, {&input});
}

Emitted emit_result(Emitter& emitter, const ir::QueryResult& op, const PhysicalPlan& plan, const ColumnSet&) {
  return emitter.emit_exactly(plan.input(), op.logical.columns);
}

// Emits just the input, for an operator that only constrains planning and has no work at run time.
Emitted emit_nothing(Emitter& emitter, const ir::PhysicalOperator&, const PhysicalPlan& plan, const ColumnSet& needed) {
  return emitter.emit_input(plan, 0, needed);
}

const Emits<ir::RowFilter, emit_filter> row_filter_emitter;
const Emits<ir::Projection, emit_projection> projection_emitter;
const Emits<ir::SetProjection, emit_set_projection> set_projection_emitter;
const Emits<ir::QueryResult, emit_result> query_result_emitter;
const Emits<ir::PassThrough, emit_nothing> pass_through_emitter;
const Emits<ir::SortedSubquery, emit_nothing> sorted_subquery_emitter;

}  // namespace
}  // namespace pg
