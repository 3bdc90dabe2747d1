// Emits window functions.
#include "ir/predicate.h"
#include "pg/catalog/frame.h"
#include "pg/compat/plan_nodes.h"
#include "pg/emit/registry.h"
#include "physical/operators/window_aggregate.h"

namespace pg {
namespace {

// Whether the call is a count whose result depends only on which rows are in the frame.
bool counts_frame(ScalarRef call, int frame) {
  return call->function->counts && (frame & FRAMEOPTION_EXCLUSION) == 0 &&
         !call->has(Features::is_volatile | Features::has_subplan);
}

// Whether the call's result never decreases within a partition. No row ever leaves a frame that starts at the first.
bool rises(ScalarRef call, int frame) {
  if (counts_frame(call, frame)) return (frame & FRAMEOPTION_START_UNBOUNDED_PRECEDING) != 0;
  return call->function->rises && !call->has(Features::is_volatile | Features::has_subplan);
}

// Whether it never increases. No row ever enters a frame that ends at the last.
bool falls(ScalarRef call, int frame) {
  return counts_frame(call, frame) && (frame & FRAMEOPTION_END_UNBOUNDED_FOLLOWING) != 0;
}

Emitted emit_window(Emitter& emitter, const ir::WindowAggregate& window, const PhysicalPlan& plan,
                    const ColumnSet& needed) {
  const auto& op = window.logical;
  const Vec<ir::Item> outputs = emitter.outputs_for(needed, op.calls);
  const Emitted input = emitter.emit_narrow(
      plan, 0, ir::columns_read_by(outputs) | ir::columns_of(op.partition) | ir::columns_of(op.order));
  auto* node = NEW_PLAN(emitter, WindowAgg, input.plan);
  node->winref = ++emitter.windows;
  compat::name_window(node);
  const KeyArrays partition(emitter.build, op.partition, input);
  node->partNumCols = partition.count;
  node->partColIdx = partition.positions;
  node->partOperators = partition.equality_operators;
  node->partCollations = partition.collations;
  const KeyArrays order(emitter.build, op.order, input);
  node->ordNumCols = order.count;
  node->ordColIdx = order.positions;
  node->ordOperators = order.equality_operators;
  node->ordCollations = order.collations;

  const auto& frame = *static_cast<const ServerFrame*>(op.frame);
  node->frameOptions = frame.options;
  node->startOffset = op.start_offset == nullptr ? nullptr : emitter.expression(op.start_offset, {});
  node->endOffset = op.end_offset == nullptr ? nullptr : emitter.expression(op.end_offset, {});
  node->startInRangeFunc = frame.clause->startInRangeFunc;
  node->endInRangeFunc = frame.clause->endInRangeFunc;
  node->inRangeColl = frame.clause->inRangeColl;
  node->inRangeAsc = frame.clause->inRangeAsc;
  node->inRangeNullsFirst = frame.clause->inRangeNullsFirst;

  Emitted emitted = emitter.with_targets(&node->plan, outputs, {&input});
  for (const TargetEntry* entry : each<TargetEntry>(node->plan.targetlist)) {
    if (IsA(entry->expr, WindowFunc)) as<WindowFunc>(entry->expr)->winref = node->winref;
  }
  for (const ir::Item& call : op.calls) {
    if (rises(call.value, frame.options)) emitter.rising.add(call.column);
    if (falls(call.value, frame.options)) emitter.falling.add(call.column);
  }
  return emitted;
}

const Emits<ir::WindowAggregate, emit_window> window_aggregate_emitter;

}  // namespace

// Gives a WindowAgg a run condition for each predicate that bounds a rising result from above, or a falling one from
// below. Once the result passes the bound, the executor skips the rest of the partition.
void Emitter::add_run_conditions(Emitted& window, Span<ScalarRef> predicates) {
  auto* node = as<WindowAgg>(window.plan);
  const ColumnSet available(window.layout);
  for (const ScalarRef predicate : predicates) {
    const auto bound = ir::restriction_on(predicate, available);
    if (!bound || bound->comparison == ir::Comparison::other || bound->value->has(Features::has_subquery)) continue;
    const bool is_upper_bound = rising.contains(bound->column) && bound->comparison <= ir::Comparison::equal;
    if (!is_upper_bound && !(falling.contains(bound->column) && bound->comparison >= ir::Comparison::equal)) continue;
    const AttrNumber position = window.position(bound->column);
    // Skip a result that a lower window has computed.
    if (!IsA(nth<TargetEntry>(node->plan.targetlist, position - 1)->expr, WindowFunc)) continue;
    const ScalarRef condition =
        bound->comparison == ir::Comparison::equal
            ? build.compare(is_upper_bound ? ir::Comparison::less_or_equal : ir::Comparison::greater_or_equal,
                            bound->column, bound->value)
            : predicate;
    if (condition == nullptr) continue;
    // The executor tests a run condition on the node's projected row, so the Var refers to an output position.
    node->runCondition = lappend(node->runCondition, ServerCatalog::to_node(condition, [&](ScalarRef leaf) {
                                   return leaf->column == bound->column
                                              ? as_node(makeVar(0, position, leaf->type->id, -1, InvalidOid, 0))
                                              : column_reference(leaf->column, {});
                                 }));
    node->runConditionOrig = lappend(node->runConditionOrig, expression(condition, {.outer = &window, .fused = true}));
    window.sealed = true;
  }
}

}  // namespace pg
