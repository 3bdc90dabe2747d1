// Emits sorts, Gathers and LIMIT.
#include "ir/fence.h"
#include "pg/emit/batches.h"
#include "pg/emit/registry.h"
#include "physical/operators/batch_top_sort.h"
#include "physical/operators/gather_merge.h"
#include "physical/operators/incremental_sort.h"
#include "physical/operators/row_limit.h"

namespace pg {

KeyArrays::KeyArrays(const ir::Builder& build, Span<SortKey> keys, const Emitted& input)
    : count(static_cast<int>(keys.size())),
      positions(new_array<AttrNumber>(count)),
      sort_operators(new_array<Oid>(count)),
      equality_operators(new_array<Oid>(count)),
      collations(new_array<Oid>(count)),
      nulls_first(new_array<bool>(count)) {
  for (int i = 0; i < count; ++i) {
    positions[i] = input.position(keys[i].column);
    sort_operators[i] = sort_operator(build, keys[i]);
    equality_operators[i] = equality_operator(build, keys[i]);
    collations[i] = build.type(keys[i].column).collation;
    nulls_first[i] = keys[i].nulls_first;
  }
}

namespace {

Emitted sort_input(Emitter& emitter, const PhysicalPlan& plan, const ColumnSet& needed) {
  return emitter.emit_narrow(plan, 0, needed | ir::columns_of(plan.required.order));
}

Emitted sorted(Emitter& emitter, const Emitted& input, Span<SortKey> order) {
  auto* sort = NEW_PLAN(emitter, Sort, input.plan);
  KeyArrays(emitter.build, order, input).describe(sort);
  return emitter.passing_through(&sort->plan, input);
}

Emitted emit_sort(Emitter& emitter, const ir::FullSort&, const PhysicalPlan& plan, const ColumnSet& needed) {
  return sorted(emitter, sort_input(emitter, plan, needed), plan.required.order);
}

// The Batch Top Rows node drops nothing until `bound_top_rows` has told it how many rows are read.
Emitted emit_batch_top_sort(Emitter& emitter, const ir::BatchTopSort&, const PhysicalPlan& plan,
                            const ColumnSet& needed) {
  const Emitted input = sort_input(emitter, plan, needed);
  const SortKey& key = plan.required.order[0];
  auto* node = NEW_PLAN(emitter, CustomScan, input.plan);
  store_settings(node, batch::TopRowsSettings{sort_operator(emitter.build, key), key.nulls_first});
  const Emitted top = finish_batch_node(emitter.passing_through(&node->scan.plan, input), batch::top_rows_methods,
                                        {.group_keys = list_make1(emitter.column_reference(key.column, {&input}))});
  return sorted(emitter, top, plan.required.order);
}

// Gives a Limit's count and offset to each Batch Top Rows node below it, of whose Sort it reads at most that many rows.
void bound_top_rows(Plan* plan, List* bounds) {
  check_stack_depth();
  if (IsA(plan, Sort) && IsA(plan->lefttree, CustomScan) &&
      as<CustomScan>(plan->lefttree)->methods == &batch::top_rows_methods) {
    void*& own =
        lfirst(list_nth_cell(as<CustomScan>(plan->lefttree)->custom_exprs, static_cast<int>(batch::Part::conditions)));
    own = bounds;
  }
  if ((IsA(plan, Result) && plan->lefttree != nullptr) || IsA(plan, GatherMerge))
    bound_top_rows(plan->lefttree, bounds);
  for (Plan* arm : each<Plan>(IsA(plan, MergeAppend) ? as<MergeAppend>(plan)->mergeplans : NIL))
    bound_top_rows(arm, bounds);
}

Emitted emit_incremental_sort(Emitter& emitter, const ir::IncrementalSort& op, const PhysicalPlan& plan,
                              const ColumnSet& needed) {
  const Emitted input = sort_input(emitter, plan, needed);
  auto* sort = NEW_PLAN(emitter, IncrementalSort, input.plan);
  KeyArrays(emitter.build, plan.required.order, input).describe(&sort->sort);
  sort->nPresortedCols = static_cast<int>(op.presorted_keys.size());
  return emitter.passing_through(&sort->sort.plan, input);
}

Emitted workers_input(Emitter& emitter, const PhysicalPlan& plan, const ColumnSet& needed) {
  const bool was_in_worker = std::exchange(emitter.in_worker, true);
  Emitted input = sort_input(emitter, plan, needed);
  emitter.in_worker = was_in_worker;
  return input;
}

template <class GatherNode>
Emitted finish_gather(Emitter& emitter, GatherNode* gather, const PhysicalPlan& plan, const Emitted& input) {
  emitter.statement.glob->parallelModeNeeded = true;
  gather->num_workers = plan.input().required.workers;
  gather->rescan_param = assign_special_exec_param(emitter.statement.root);
  emitter.gathers.push_back(&gather->plan);
  return emitter.passing_through(&gather->plan, input);
}

Emitted emit_gather(Emitter& emitter, const ir::Gather&, const PhysicalPlan& plan, const ColumnSet& needed) {
  const Emitted input = workers_input(emitter, plan, needed);
  return finish_gather(emitter, NEW_PLAN(emitter, Gather, input.plan), plan, input);
}

Emitted emit_gather_merge(Emitter& emitter, const ir::GatherMerge&, const PhysicalPlan& plan, const ColumnSet& needed) {
  const Emitted input = workers_input(emitter, plan, needed);
  auto* merge = NEW_PLAN(emitter, GatherMerge, input.plan);
  KeyArrays(emitter.build, plan.required.order, input).describe(merge);
  return finish_gather(emitter, merge, plan, input);
}

Emitted emit_limit(Emitter& emitter, const ir::RowLimit& row_limit, const PhysicalPlan& plan, const ColumnSet& needed) {
  const auto& op = row_limit.logical;
  const Span<SortKey> tie_keys = op.with_ties ? Span<SortKey>(op.order) : Span<SortKey>();
  const std::size_t gathers_before = emitter.gathers.size();
  Emitted input = emitter.emit_narrow(plan, 0, needed | ir::columns_of(tie_keys));
  // A Limit passes its row bound down to the workers, which keep the first bound on a rescan. So if the count or offset
  // reads an outer column, add a Material, which the bound does not pass through.
  if (emitter.gathers.size() > gathers_before && !plan.rel->op->reads.empty()) input = emitter.materialize(input);
  if (ir::is_fence(op)) return input;

  auto* limit = NEW_PLAN(emitter, Limit, input.plan);
  limit->limitCount = op.count == nullptr ? nullptr : emitter.expression(op.count, {});
  limit->limitOffset = op.offset == nullptr ? nullptr : emitter.expression(op.offset, {});
  // The bounds are evaluated again, perhaps in a worker, so each must be a constant or a parameter of the statement.
  const auto is_fixed = [](ScalarRef bound) {
    return bound->columns.empty() &&
           !bound->has(Features::is_volatile | Features::has_subquery | Features::leader_only);
  };
  if (op.count != nullptr && std::ranges::all_of(plan.rel->op->scalars, is_fixed))
    bound_top_rows(input.plan, op.offset == nullptr ? list_make1(limit->limitCount)
                                                    : list_make2(limit->limitCount, limit->limitOffset));
  limit->limitOption = op.with_ties ? LIMIT_OPTION_WITH_TIES : LIMIT_OPTION_COUNT;
  const KeyArrays keys(emitter.build, tie_keys, input);
  limit->uniqNumCols = keys.count;
  limit->uniqColIdx = keys.positions;
  limit->uniqOperators = keys.equality_operators;
  limit->uniqCollations = keys.collations;
  return emitter.passing_through(&limit->plan, input);
}

const Emits<ir::FullSort, emit_sort> full_sort_emitter;
const Emits<ir::BatchTopSort, emit_batch_top_sort> batch_top_sort_emitter;
const Emits<ir::IncrementalSort, emit_incremental_sort> incremental_sort_emitter;
const Emits<ir::Gather, emit_gather> gather_emitter;
const Emits<ir::GatherMerge, emit_gather_merge> gather_merge_emitter;
const Emits<ir::RowLimit, emit_limit> row_limit_emitter;

}  // namespace
}  // namespace pg
