// Version differences in the executor's plan nodes and in PlannedStmt.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "access/stratnum.h"
}

namespace pg::compat {

// The kinds of hash join that only newer executors can run.
constexpr bool supports_right_anti_join = PG_VERSION_NUM >= 160000;
constexpr bool supports_parallel_right_join = PG_VERSION_NUM >= 160000;
constexpr bool supports_right_semi_join = PG_VERSION_NUM >= 180000;

// The join types of a semi join and an anti join with swapped inputs. Where the executor lacks one, the search never
// chooses it, and the constant is a placeholder.
#if PG_VERSION_NUM >= 180000
constexpr JoinType right_semi_join = JOIN_RIGHT_SEMI;
#else
constexpr JoinType right_semi_join = JOIN_SEMI;
#endif
#if PG_VERSION_NUM >= 160000
constexpr JoinType right_anti_join = JOIN_RIGHT_ANTI;
#else
constexpr JoinType right_anti_join = JOIN_ANTI;
#endif

// Whether an aggregate with an ORDER BY may take its rows in the order of its input, as it can since 16.
inline bool presorts_aggregates() {
#if PG_VERSION_NUM >= 160000
  return enable_presorted_aggregate;
#else
  return false;
#endif
}

inline void mark_presorted([[maybe_unused]] Aggref* call) {
#if PG_VERSION_NUM >= 160000
  call->aggpresorted = true;
#endif
}

// Allocates the sort directions of a merge join's clauses. They are flags since 18, and B-tree strategy numbers before.
inline void allocate_merge_directions(MergeJoin* join, std::size_t clauses) {
#if PG_VERSION_NUM >= 180000
  join->mergeReversals = new_array<bool>(clauses);
#else
  join->mergeStrategies = new_array<int>(clauses);
#endif
}

// Sets the sort direction of one merge clause, after allocate_merge_directions.
inline void set_merge_direction(MergeJoin* join, std::size_t clause, bool descending) {
#if PG_VERSION_NUM >= 180000
  join->mergeReversals[clause] = descending;
#else
  join->mergeStrategies[clause] = descending ? BTGreaterStrategyNumber : BTLessStrategyNumber;
#endif
}

// Names a WindowAgg's window after its `winref`. EXPLAIN prints the name since 18.
inline void name_window([[maybe_unused]] WindowAgg* node) {
#if PG_VERSION_NUM >= 180000
  node->winname = psprintf("w%u", node->winref);
#endif
}

// Marks an Append or a MergeAppend as having no run-time partition pruning. Since 18 that takes an index of -1. Before,
// it is the null pointer that a new node already has.
template <class AppendNode>
void set_no_partition_pruning([[maybe_unused]] AppendNode* node) {
#if PG_VERSION_NUM >= 180000
  node->part_prune_index = -1;
#endif
}

// Whether an Append prunes partitions at run time.
inline bool has_partition_pruning(const Append* node) {
#if PG_VERSION_NUM >= 180000
  return node->part_prune_index >= 0;
#else
  return node->part_prune_info != nullptr;
#endif
}

// Adds the Params that an initplan sets to its name, as in `InitPlan 1 (returns $0)`. Since 17 EXPLAIN refers to them
// by the initplan's name instead, and the name stays as it is.
inline void name_initplan_results([[maybe_unused]] SubPlan* initplan, [[maybe_unused]] Span<Param*> results) {
#if PG_VERSION_NUM < 170000
  initplan->plan_name =
      psprintf("%s (returns $%d%s)", initplan->plan_name, results[0]->paramid, results.size() > 1 ? ", ..." : "");
#endif
}

// Fills in the fields of a PlannedStmt that 15 lacks: permissions since 16, and partition pruning since 18.
inline void set_newer_statement_fields([[maybe_unused]] PlannedStmt* statement,
                                       [[maybe_unused]] const PlannerGlobal* glob) {
#if PG_VERSION_NUM >= 160000
  statement->permInfos = glob->finalrteperminfos;
#endif
#if PG_VERSION_NUM >= 180000
  statement->partPruneInfos = glob->partPruneInfos;
  statement->unprunableRelids = bms_difference(glob->allRelids, glob->prunableRelids);
#endif
}

}  // namespace pg::compat
