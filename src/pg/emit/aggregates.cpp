// Grouping, with grouping sets, and windows.
#include "ir/predicate.h"
#include "pg/catalog/frame.h"
#include "pg/compat/plan_nodes.h"
#include "pg/emit/emitter.h"
#include "physical/grouping_sets.h"
#include "physical/order.h"

namespace pg {
namespace {

AggSplit split_of(ir::AggregatePhase phase) {
  if (phase == ir::AggregatePhase::whole) return AGGSPLIT_SIMPLE;
  return phase == ir::AggregatePhase::final ? AGGSPLIT_FINAL_DESERIAL : AGGSPLIT_INITIAL_SERIAL;
}

// A grouping set as the executor wants it: the first so many of its node's keys.
List* leading_keys(std::size_t count) {
  List* set = NIL;
  for (std::size_t i = 0; i < count; ++i) set = lappend_int(set, static_cast<int>(i));
  return set;
}

}  // namespace

Emitted Emitter::emit_aggregate(const PhysicalPlan& plan, const ColumnSet& needed) {
  const auto& op = plan.rel->as<ir::Aggregate>();
  const bool hashed = plan.step.algorithm == ir::Algorithm::hash_aggregate;
  const Vec<ir::Item> outputs = outputs_for(needed, op.calls);
  const bool calls_nothing =
      std::ranges::all_of(outputs, [](const ir::Item& item) { return item.value->is(ScalarKind::column); });
  const ColumnSet read = ColumnSet(op.keys) | ir::columns_read_by(outputs);
  if (!hashed && calls_nothing && !op.keys.empty() && op.grouping_sets.empty())
    return unique(emit_narrow(plan, 0, read), op.keys);

  const bool carried_states = std::exchange(carries_states_, op.phase == ir::AggregatePhase::final);
  Emitted input = emit_narrow(plan, 0, read);
  carries_states_ = carried_states;
  if (op.keys.empty() || (hashed && op.grouping_sets.empty())) skip_projection(input);
  Agg* node = op.grouping_sets.empty() ? make_grouping(hashed            ? AGG_HASHED
                                                       : op.keys.empty() ? AGG_PLAIN
                                                                         : AGG_SORTED,
                                                       op.keys, input, plan.step.groups)
                                       : make_grouping_sets(plan, input);
  node->plan.lefttree = input.plan;
  node->aggsplit = split_of(op.phase);
  aggregates_.push_back(node);

  Emitted emitted{&node->plan};
  for (const auto& [column, value] : outputs) {
    Node* target =
        value->is(ScalarKind::aggregate) ? aggregate_call(value, op.phase, input) : expression(value, {&input});
    emitted.layout.push_back(column);
    emitted.sealed |= value->has(Features::is_volatile);
    node->plan.targetlist =
        lappend(node->plan.targetlist,
                makeTargetEntry(as<Expr>(target), static_cast<AttrNumber>(emitted.layout.size()), nullptr, false));
    if (value->is(ScalarKind::aggregate)) node->transitionSpace += value->function->aggregate.state_bytes;
  }
  return emitted;
}

Node* Emitter::aggregate_call(ScalarRef call, ir::AggregatePhase phase, const Emitted& input) {
  if (call->function->aggregate.name == ir::AggregateProperties::Name::grouping) {
    auto* grouping = as<GroupingFunc>(expression(call, {&input}));
    grouping->cols = NIL;
    for (const ScalarRef key : call->args) grouping->cols = lappend_int(grouping->cols, input.position(key->column));
    return as_node(grouping);
  }
  Aggref* node = nullptr;
  if (phase == ir::AggregatePhase::final) {
    node = flat_copy(as<Aggref>(shell_of(call->function)));
    node->args = list_make1(makeTargetEntry(as<Expr>(expression(call->args[0], {&input})), 1, nullptr, false));
    node->aggfilter = nullptr;
  } else {
    node = as<Aggref>(expression(call, {&input}));
  }
  if (phase != ir::AggregatePhase::whole) mark_partial_aggref(node, split_of(phase));
  return as_node(node);
}

Agg* Emitter::make_grouping(AggStrategy strategy, Span<ColumnId> keys, const Emitted& input, double groups) {
  const KeyArrays arrays(build_, ir::ascending(keys), input);
  auto* node = NEW_PLAN(Agg, nullptr);
  node->aggstrategy = strategy;
  node->numCols = arrays.count;
  node->grpColIdx = arrays.positions;
  node->grpOperators = arrays.equality_operators;
  node->grpCollations = arrays.collations;
  node->numGroups = clamp_cardinality_to_long(std::max(groups, 1.0));
  return node;
}

// One Agg for each hash table or sort order. The first is the real node, and the others hang in its chain.
Agg* Emitter::make_grouping_sets(const PhysicalPlan& plan, const Emitted& input) {
  const auto& op = plan.rel->as<ir::Aggregate>();
  List* nodes = NIL;
  const auto add = [&](AggStrategy strategy, Span<ColumnId> keys, Span<std::size_t> sets) {
    Agg* node = make_grouping(strategy, keys, input, estimator_.groups(plan.rel->input(), ColumnSet(keys)));
    for (const std::size_t length : sets) node->groupingSets = lappend(node->groupingSets, leading_keys(length));
    nodes = lappend(nodes, node);
    return node;
  };

  const bool prefers_hashing = plan.step.algorithm == ir::Algorithm::hash_aggregate;
  Vec<ColumnSet> to_sort;
  for (const ColumnSet& set : op.grouping_sets) {
    if (set.empty() || (!prefers_hashing && ir::can_sort(build_, set))) {
      to_sort.push_back(set);
    } else {
      add(AGG_HASHED, set.list(), {set.size()});
    }
  }
  const int hashed = list_length(nodes);
  for (const ir::Rollup& rollup : ir::sorted_rollups(build_, to_sort)) {
    Agg* node = add(rollup.order.empty() ? AGG_PLAIN : AGG_SORTED, rollup.order, rollup.prefix_lengths);
    if (list_length(nodes) == hashed + 1) continue;  // The input arrives in the first order.
    auto* sort = NEW_PLAN(Sort, nullptr);
    KeyArrays(build_, ir::ascending(rollup.order), input).describe(sort);
    node->plan.lefttree = &sort->plan;
  }
  auto* first = nth<Agg>(nodes, 0);
  if (hashed > 0 && !to_sort.empty()) first->aggstrategy = AGG_MIXED;
  first->chain = list_delete_first(nodes);
  return first;
}

Emitted Emitter::unique(const Emitted& input, Span<ColumnId> keys) {
  const KeyArrays arrays(build_, ir::ascending(keys), input);
  auto* node = NEW_PLAN(Unique, input.plan);
  node->numCols = arrays.count;
  node->uniqColIdx = arrays.positions;
  node->uniqOperators = arrays.equality_operators;
  node->uniqCollations = arrays.collations;
  return passing_through(&node->plan, input);
}

Emitted Emitter::emit_window(const PhysicalPlan& plan, const ColumnSet& needed) {
  const auto& op = plan.rel->as<ir::Window>();
  const Vec<ir::Item> outputs = outputs_for(needed, op.calls);
  const Emitted input =
      emit_narrow(plan, 0, ir::columns_read_by(outputs) | ir::columns_of(op.partition) | ir::columns_of(op.order));
  auto* node = NEW_PLAN(WindowAgg, input.plan);
  node->winref = ++windows_;
  compat::name_window(node);
  const KeyArrays partition(build_, op.partition, input);
  node->partNumCols = partition.count;
  node->partColIdx = partition.positions;
  node->partOperators = partition.equality_operators;
  node->partCollations = partition.collations;
  const KeyArrays order(build_, op.order, input);
  node->ordNumCols = order.count;
  node->ordColIdx = order.positions;
  node->ordOperators = order.equality_operators;
  node->ordCollations = order.collations;

  const auto& frame = *static_cast<const ServerFrame*>(op.frame);
  node->frameOptions = frame.options;
  node->startOffset = op.start_offset == nullptr ? nullptr : expression(op.start_offset, {});
  node->endOffset = op.end_offset == nullptr ? nullptr : expression(op.end_offset, {});
  node->startInRangeFunc = frame.clause->startInRangeFunc;
  node->endInRangeFunc = frame.clause->endInRangeFunc;
  node->inRangeColl = frame.clause->inRangeColl;
  node->inRangeAsc = frame.clause->inRangeAsc;
  node->inRangeNullsFirst = frame.clause->inRangeNullsFirst;

  Emitted emitted = with_targets(&node->plan, outputs, {&input});
  for (const TargetEntry* entry : each<TargetEntry>(node->plan.targetlist)) {
    if (IsA(entry->expr, WindowFunc)) as<WindowFunc>(entry->expr)->winref = node->winref;
  }
  for (const ir::Item& call : op.calls) {
    if (call.value->function->rank != ir::Rank::none) ranks_.add(call.column);
  }
  return emitted;
}

// Once a rank has passed the bound that a filter above puts on it, the rest of the partition can be skipped.
void Emitter::add_run_conditions(Emitted& window, Span<ScalarRef> predicates) {
  auto* node = as<WindowAgg>(window.plan);
  const ColumnSet available(window.layout);
  for (const ScalarRef predicate : predicates) {
    const auto bound = ir::restriction_on(predicate, available);
    if (!bound || !ranks_.contains(bound->column) || bound->value->has(Features::has_subquery) ||
        bound->comparison > ir::Comparison::equal)
      continue;
    const AttrNumber position = window.position(bound->column);
    if (!IsA(nth<TargetEntry>(node->plan.targetlist, position - 1)->expr, WindowFunc)) continue;  // A lower window's.
    const ScalarRef condition = bound->comparison == ir::Comparison::equal
                                    ? build_.compare(ir::Comparison::less_or_equal, bound->column, bound->value)
                                    : predicate;
    if (condition == nullptr) continue;
    // The executor tests it on the row that the node has just projected.
    node->runCondition = lappend(node->runCondition, ServerCatalog::to_node(condition, [&](ScalarRef leaf) {
                                   return leaf->column == bound->column
                                              ? as_node(makeVar(0, position, INT8OID, -1, InvalidOid, 0))
                                              : column_reference(leaf->column, {});
                                 }));
    node->runConditionOrig = lappend(node->runConditionOrig, expression(condition, {&window, nullptr, true}));
    window.sealed = true;
  }
}

}  // namespace pg
