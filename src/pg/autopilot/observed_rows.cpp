#include "pg/autopilot/observed_rows.h"

#include "pg/batch/plans.h"
#include "pg/emit/relation_map.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "executor/instrument.h"
}

namespace pg::autopilot {
namespace {

constexpr double notable_error = 4;
constexpr double fewest_notable_rows = 20;

// Whether each process of a parallel plan gets only its part of the node's rows.
bool is_partial(const Plan* plan) {
  check_stack_depth();
  if (plan->parallel_aware) return true;
  if (IsA(plan, Append) && as<Append>(plan)->appendplans != NIL)
    return is_partial(nth<Plan>(as<Append>(plan)->appendplans, 0));
  return !IsA(plan, Gather) && !IsA(plan, GatherMerge) && plan->lefttree != nullptr && is_partial(plan->lefttree);
}

// Whether the input runs to its end, given whether its reader does.
bool is_read_whole(const PlanState* reader, const PlanState* input, bool is_reader_read_whole) {
  const Plan* plan = reader->plan;
  const bool is_first = input == reader->lefttree;
  switch (nodeTag(plan)) {
    case T_Hash: return is_first;
    case T_Agg: return is_first && (as<Agg>(plan)->aggstrategy != AGG_SORTED || is_reader_read_whole);
    case T_Sort: return is_first && !IsA(input->plan, CustomScan);  // Batch Top Rows drops rows for it.
    case T_Limit:
    case T_MergeJoin: return false;
    case T_NestLoop:
    case T_HashJoin: return is_first && is_reader_read_whole;
    // A batch join's keys filter the scans of its probe side, and a walk may be abandoned.
    case T_CustomScan: return is_first && as<CustomScan>(plan)->methods == &batch::aggregate_methods;
    default: return is_first && is_reader_read_whole;
  }
}

struct MisestimateFinder {
  Span<NodeRelation> relations;
  FunctionRef<void(ObservedRows)> visit;
  const PlanState* reader = nullptr;
  bool is_reader_read_whole = true;

  bool operator()(Node* found) const {
    auto* state = as<PlanState>(found);
    const bool is_whole = reader == nullptr || is_read_whole(reader, state, is_reader_read_whole);
    walk_plan_children(state, MisestimateFinder{relations, visit, state, is_whole});
    const auto relation = std::ranges::find(relations, state->plan->plan_node_id, &NodeRelation::node_id);
    if (state->instrument == nullptr || relation == relations.end()) return false;
    InstrEndLoop(state->instrument);
    const double loops = state->instrument->nloops;
    if (loops == 0) return false;
    // An estimate is for one run in one process.
    const double rows = state->instrument->ntuples / loops;
    const double estimate = state->plan->plan_rows;
    const bool is_off = rows > notable_error * estimate || (is_whole && rows * notable_error < estimate);
    if (is_off && std::max(rows, estimate) >= fewest_notable_rows)
      visit({relation->key.shape, is_partial(state->plan) ? state->instrument->ntuples : rows});
    return false;
  }
};

}  // namespace

void visit_misestimates(const QueryDesc* execution, FunctionRef<void(ObservedRows)> visit) {
  MisestimateFinder{attached_relations(execution->plannedstmt), visit}(as_node(execution->planstate));
}

}  // namespace pg::autopilot
