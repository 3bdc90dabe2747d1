// Emits a ProjectingGroup as the executor's Group node.
#include "physical/operators/projecting_group.h"

#include "pg/emit/registry.h"

namespace pg {
namespace {

Emitted emit_projecting_group(Emitter& emitter, const ir::ProjectingGroup& op, const PhysicalPlan& plan,
                              const ColumnSet& needed) {
  const Vec<ir::Item> outputs = emitter.outputs_for(needed, op.items);
  const Emitted input = emitter.emit_input(plan, 0, ir::columns_of(op.order) | ir::columns_read_by(outputs));
  const KeyArrays keys(emitter.build, op.order, input);
  auto* node = NEW_PLAN(emitter, Group, input.plan);
  node->numCols = keys.count;
  node->grpColIdx = keys.positions;
  node->grpOperators = keys.equality_operators;
  node->grpCollations = keys.collations;
  return emitter.with_targets(&node->plan, outputs, {&input});
}

const Emits<ir::ProjectingGroup, emit_projecting_group> projecting_group_emitter;

}  // namespace
}  // namespace pg
