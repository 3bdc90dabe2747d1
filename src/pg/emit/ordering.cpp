// Sorting, gathering and limiting.
#include "ir/fence.h"
#include "pg/emit/emitter.h"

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

Emitted Emitter::emit_enforcer(const PhysicalPlan& plan, const ColumnSet& needed) {
  const ir::Algorithm algorithm = plan.step.algorithm;
  const bool gathers = algorithm == ir::Algorithm::gather || algorithm == ir::Algorithm::gather_merge;
  const bool was_in_worker = std::exchange(in_worker_, in_worker_ || gathers);
  const Emitted input = emit_narrow(plan, 0, needed | ir::columns_of(plan.required.order));
  in_worker_ = was_in_worker;
  const KeyArrays keys(build_, plan.required.order, input);

  if (algorithm == ir::Algorithm::sort) {
    auto* sort = NEW_PLAN(Sort, input.plan);
    keys.describe(sort);
    return passing_through(&sort->plan, input);
  }
  if (algorithm == ir::Algorithm::incremental_sort) {
    auto* sort = NEW_PLAN(IncrementalSort, input.plan);
    keys.describe(&sort->sort);
    sort->nPresortedCols = static_cast<int>(plan.step.presorted_keys);
    return passing_through(&sort->sort.plan, input);
  }

  statement_.glob->parallelModeNeeded = true;
  const auto finish = [&](auto* gather) {
    gather->num_workers = plan.input().required.workers;
    gather->rescan_param = assign_special_exec_param(statement_.root);
    gathers_.push_back(&gather->plan);
    return passing_through(&gather->plan, input);
  };
  if (algorithm == ir::Algorithm::gather) return finish(NEW_PLAN(Gather, input.plan));
  auto* merge = NEW_PLAN(GatherMerge, input.plan);
  keys.describe(merge);
  return finish(merge);
}

Emitted Emitter::emit_limit(const PhysicalPlan& plan, const ColumnSet& needed) {
  const auto& op = plan.rel->as<ir::Limit>();
  const Span<SortKey> tie_keys = op.with_ties ? Span<SortKey>(op.order) : Span<SortKey>();
  const std::size_t gathers_before = gathers_.size();
  Emitted input = emit_narrow(plan, 0, needed | ir::columns_of(tie_keys));
  // Workers keep the bound of their first run. A Material stops a bound that varies from reaching them.
  if (gathers_.size() > gathers_before && !plan.rel->op->reads.empty()) input = materialize(input);
  if (ir::is_fence(op)) return input;

  auto* limit = NEW_PLAN(Limit, input.plan);
  limit->limitCount = op.count == nullptr ? nullptr : expression(op.count, {});
  limit->limitOffset = op.offset == nullptr ? nullptr : expression(op.offset, {});
  limit->limitOption = op.with_ties ? LIMIT_OPTION_WITH_TIES : LIMIT_OPTION_COUNT;
  const KeyArrays keys(build_, tie_keys, input);
  limit->uniqNumCols = keys.count;
  limit->uniqColIdx = keys.positions;
  limit->uniqOperators = keys.equality_operators;
  limit->uniqCollations = keys.collations;
  return passing_through(&limit->plan, input);
}

}  // namespace pg
