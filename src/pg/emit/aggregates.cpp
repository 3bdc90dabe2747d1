// Emits aggregates, with their grouping sets, and DISTINCT ON.
#include "pg/compat/plan_nodes.h"
#include "pg/emit/batches.h"
#include "pg/emit/registry.h"
#include "physical/grouping_sets.h"
#include "physical/operators/batch_aggregate.h"
#include "physical/operators/first_of_group.h"
#include "physical/operators/hash_aggregate.h"
#include "physical/operators/sorted_aggregate.h"
#include "physical/order.h"

namespace pg {
namespace {

AggSplit split_of(ir::AggregatePhase phase) {
  if (phase == ir::AggregatePhase::whole) return AGGSPLIT_SIMPLE;
  return phase == ir::AggregatePhase::final ? AGGSPLIT_FINAL_DESERIAL : AGGSPLIT_INITIAL_SERIAL;
}

// A grouping set in the executor's form: the indexes of the first `count` keys of its Agg node.
List* leading_keys(std::size_t count) {
  List* set = NIL;
  for (std::size_t i = 0; i < count; ++i) set = lappend_int(set, static_cast<int>(i));
  return set;
}

// Builds the Aggref of a call for this phase, or the GroupingFunc of a GROUPING(). In the final phase, the only
// argument is the partial state.
Node* aggregate_call(Emitter& emitter, ScalarRef call, ir::AggregatePhase phase, const Emitted& input) {
  if (call->function->aggregate.name == ir::AggregateProperties::Name::grouping) {
    auto* grouping = as<GroupingFunc>(emitter.expression(call, {&input}));
    grouping->cols = NIL;
    for (const ScalarRef key : call->args) grouping->cols = lappend_int(grouping->cols, input.position(key->column));
    return as_node(grouping);
  }
  Aggref* node = nullptr;
  if (phase == ir::AggregatePhase::final) {
    node = flat_copy(as<Aggref>(shell_of(call->function)));
    node->args = list_make1(makeTargetEntry(as<Expr>(emitter.expression(call->args[0], {&input})), 1, nullptr, false));
    node->aggfilter = nullptr;
  } else {
    node = as<Aggref>(emitter.expression(call, {&input}));
  }
  if (phase != ir::AggregatePhase::whole) mark_partial_aggref(node, split_of(phase));
  return as_node(node);
}

Agg* make_grouping(Emitter& emitter, AggStrategy strategy, Span<ColumnId> keys, const Emitted& input, double groups) {
  const KeyArrays arrays(emitter.build, ir::ascending(keys), input);
  auto* node = NEW_PLAN(emitter, Agg, nullptr);
  node->aggstrategy = strategy;
  node->numCols = arrays.count;
  node->grpColIdx = arrays.positions;
  node->grpOperators = arrays.equality_operators;
  node->grpCollations = arrays.collations;
  node->numGroups = clamp_cardinality_to_long(std::max(groups, 1.0));
  return node;
}

// Makes an Agg for each hash table or sort order that the grouping sets need. Returns the first, which goes into the
// plan and holds the others in its `chain`.
Agg* make_grouping_sets(Emitter& emitter, const ir::Aggregate& op, bool prefers_hashing, Rel rows,
                        const Emitted& input) {
  List* nodes = NIL;
  const auto add = [&](AggStrategy strategy, Span<ColumnId> keys, Span<std::size_t> sets) {
    Agg* node = make_grouping(emitter, strategy, keys, input, emitter.estimator.groups(rows, ColumnSet(keys)));
    for (const std::size_t length : sets) node->groupingSets = lappend(node->groupingSets, leading_keys(length));
    nodes = lappend(nodes, node);
    return node;
  };

  Vec<ColumnSet> to_sort;
  for (const ColumnSet& set : op.grouping_sets) {
    if (set.empty() || (!prefers_hashing && ir::can_sort(emitter.build, set))) {
      to_sort.push_back(set);
    } else {
      add(AGG_HASHED, set.list(), {set.size()});
    }
  }
  const int hashed = list_length(nodes);
  for (const ir::Rollup& rollup : ir::sorted_rollups(emitter.build, to_sort)) {
    Agg* node = add(rollup.order.empty() ? AGG_PLAIN : AGG_SORTED, rollup.order, rollup.prefix_lengths);
    if (list_length(nodes) == hashed + 1) continue;  // The input is already sorted for the first rollup.
    auto* sort = NEW_PLAN(emitter, Sort, nullptr);
    KeyArrays(emitter.build, ir::ascending(rollup.order), input).describe(sort);
    node->plan.lefttree = &sort->plan;
  }
  auto* first = nth<Agg>(nodes, 0);
  if (hashed > 0 && !to_sort.empty()) first->aggstrategy = AGG_MIXED;
  first->chain = list_delete_first(nodes);
  return first;
}

Emitted unique(Emitter& emitter, const Emitted& input, Span<ColumnId> keys) {
  const KeyArrays arrays(emitter.build, ir::ascending(keys), input);
  auto* node = NEW_PLAN(emitter, Unique, input.plan);
  node->numCols = arrays.count;
  node->uniqColIdx = arrays.positions;
  node->uniqOperators = arrays.equality_operators;
  node->uniqCollations = arrays.collations;
  return emitter.passing_through(&node->plan, input);
}

Emitted emit_grouped_input(Emitter& emitter, const ir::Aggregate& op, const PhysicalPlan& plan, const ColumnSet& read) {
  const bool carried_states = std::exchange(emitter.carries_states, op.phase == ir::AggregatePhase::final);
  Emitted input = emitter.emit_narrow(plan, 0, read);
  emitter.carries_states = carried_states;
  return input;
}

// Gives an aggregating node its target list.
Emitted with_calls(Emitter& emitter, Plan* node, ir::AggregatePhase phase, Span<ir::Item> outputs,
                   const Emitted& input) {
  Emitted emitted{node};
  for (const auto& [column, value] : outputs) {
    Node* target = value->is(ScalarKind::aggregate) ? aggregate_call(emitter, value, phase, input)
                                                    : emitter.expression(value, {&input});
    emitted.layout.push_back(column);
    emitted.sealed |= value->has(Features::is_volatile);
    node->targetlist =
        lappend(node->targetlist,
                makeTargetEntry(as<Expr>(target), static_cast<AttrNumber>(emitted.layout.size()), nullptr, false));
  }
  return emitted;
}

Emitted emit_aggregate(Emitter& emitter, const ir::Aggregate& op, bool hashed, const PhysicalPlan& plan,
                       const ColumnSet& needed) {
  const Vec<ir::Item> outputs = emitter.outputs_for(needed, op.calls);
  const bool calls_nothing =
      std::ranges::all_of(outputs, [](const ir::Item& item) { return item.value->is(ScalarKind::column); });
  const ColumnSet read = ColumnSet(op.keys) | ir::columns_read_by(outputs);
  if (!hashed && calls_nothing && !op.keys.empty() && op.grouping_sets.empty())
    return unique(emitter, emitter.emit_narrow(plan, 0, read), op.keys);

  Emitted input = emit_grouped_input(emitter, op, plan, read);
  if (op.keys.empty() || (hashed && op.grouping_sets.empty())) emitter.skip_projection(input);
  Agg* node = op.grouping_sets.empty() ? make_grouping(emitter,
                                                       hashed            ? AGG_HASHED
                                                       : op.keys.empty() ? AGG_PLAIN
                                                                         : AGG_SORTED,
                                                       op.keys, input, plan.rows)
                                       : make_grouping_sets(emitter, op, hashed, plan.input().group, input);
  node->plan.lefttree = input.plan;
  node->aggsplit = split_of(op.phase);
  emitter.aggregates.push_back(node);

  for (const ir::Item& output : outputs) {
    if (output.value->is(ScalarKind::aggregate)) node->transitionSpace += output.value->function->aggregate.state_bytes;
  }
  return with_calls(emitter, &node->plan, op.phase, outputs, input);
}

Emitted emit_batch_aggregate(Emitter& emitter, const ir::BatchAggregate& aggregate, const PhysicalPlan& plan,
                             const ColumnSet& needed) {
  const ir::Aggregate& op = aggregate.logical;
  const Vec<ir::Item> outputs = emitter.outputs_for(needed, op.calls);
  const Emitted input = emit_grouped_input(emitter, op, plan, ColumnSet(op.keys) | ir::columns_read_by(outputs));
  auto* node = NEW_PLAN(emitter, CustomScan, input.plan);
  List* keys = NIL;
  List* equalities = NIL;
  for (const ColumnId key : op.keys) {
    keys = lappend(keys, emitter.column_reference(key, {&input}));
    equalities = lappend_oid(equalities, equality_operator(emitter.build, {key}));
  }
  store_settings(node, batch::AggregateSettings{split_of(op.phase)});
  node->custom_private = lappend(node->custom_private, equalities);
  return finish_batch_node(with_calls(emitter, &node->scan.plan, op.phase, outputs, input), batch::aggregate_methods,
                           {.group_keys = keys});
}

Emitted emit_hash_aggregate(Emitter& emitter, const ir::HashAggregate& op, const PhysicalPlan& plan,
                            const ColumnSet& needed) {
  return emit_aggregate(emitter, op.logical, /*hashed=*/true, plan, needed);
}

Emitted emit_sorted_aggregate(Emitter& emitter, const ir::SortedAggregate& op, const PhysicalPlan& plan,
                              const ColumnSet& needed) {
  Emitted emitted = emit_aggregate(emitter, op.logical, /*hashed=*/false, plan, needed);
  for (const auto& [column, call] : op.logical.calls) {
    if (op.presorted.empty() || !ir::contains(emitted.layout, column)) continue;
    if (Span<SortKey>(ir::order_of_call(call, plan.input().group->columns)) == op.presorted)
      compat::mark_presorted(
          castNode(Aggref, nth<TargetEntry>(emitted.plan->targetlist, emitted.position(column) - 1)->expr));
  }
  return emitted;
}

Emitted emit_first_of_group(Emitter& emitter, const ir::FirstOfGroup& op, const PhysicalPlan& plan,
                            const ColumnSet& needed) {
  return unique(emitter, emitter.emit_narrow(plan, 0, needed | op.logical.keys), op.logical.keys.list());
}

const Emits<ir::HashAggregate, emit_hash_aggregate> hash_aggregate_emitter;
const Emits<ir::BatchAggregate, emit_batch_aggregate> batch_aggregate_emitter;
const Emits<ir::SortedAggregate, emit_sorted_aggregate> sorted_aggregate_emitter;
const Emits<ir::FirstOfGroup, emit_first_of_group> first_of_group_emitter;

}  // namespace
}  // namespace pg
