#include "pg/autopilot/outline.h"

#include "pg/support/tree_walk.h"

extern "C" {
#include "common/hashfn.h"
#include "executor/executor.h"
#include "lib/stringinfo.h"
}

namespace pg::autopilot {
namespace {

const char* node_name(const Plan* plan) {
  constexpr std::pair<NodeTag, const char*> names[] = {{T_SeqScan, "Seq Scan"},
                                                       {T_IndexScan, "Index Scan"},
                                                       {T_IndexOnlyScan, "Index Only Scan"},
                                                       {T_BitmapHeapScan, "Bitmap Heap Scan"},
                                                       {T_BitmapIndexScan, "Bitmap Index Scan"},
                                                       {T_BitmapAnd, "BitmapAnd"},
                                                       {T_BitmapOr, "BitmapOr"},
                                                       {T_NestLoop, "Nested Loop"},
                                                       {T_HashJoin, "Hash Join"},
                                                       {T_MergeJoin, "Merge Join"},
                                                       {T_Hash, "Hash"},
                                                       {T_Sort, "Sort"},
                                                       {T_IncrementalSort, "Incremental Sort"},
                                                       {T_Limit, "Limit"},
                                                       {T_Result, "Result"},
                                                       {T_Memoize, "Memoize"},
                                                       {T_Material, "Materialize"},
                                                       {T_Append, "Append"},
                                                       {T_MergeAppend, "Merge Append"},
                                                       {T_Gather, "Gather"},
                                                       {T_GatherMerge, "Gather Merge"},
                                                       {T_Group, "Group"},
                                                       {T_Unique, "Unique"},
                                                       {T_WindowAgg, "WindowAgg"},
                                                       {T_SetOp, "SetOp"},
                                                       {T_ProjectSet, "ProjectSet"},
                                                       {T_RecursiveUnion, "Recursive Union"},
                                                       {T_WorkTableScan, "WorkTable Scan"},
                                                       {T_CteScan, "CTE Scan"},
                                                       {T_SubqueryScan, "Subquery Scan"},
                                                       {T_FunctionScan, "Function Scan"},
                                                       {T_ValuesScan, "Values Scan"},
                                                       {T_ForeignScan, "Foreign Scan"},
                                                       {T_TidScan, "Tid Scan"},
                                                       {T_LockRows, "LockRows"},
                                                       {T_ModifyTable, "ModifyTable"}};
  if (IsA(plan, CustomScan)) return as<CustomScan>(plan)->methods->CustomName;
  if (IsA(plan, Agg)) return as<Agg>(plan)->aggstrategy >= AGG_HASHED ? "HashAggregate" : "Aggregate";
  const auto* found = std::ranges::find(names, nodeTag(plan), &std::pair<NodeTag, const char*>::first);
  return found != std::end(names) ? found->second : "Scan";
}

struct OutlineNode {
  const char* name;
  int depth;
  Oid table = InvalidOid;
  Oid index = InvalidOid;
};

OutlineNode describe_node(const PlanState* state, int depth) {
  const Plan* plan = state->plan;
  OutlineNode node{node_name(plan), depth};
  constexpr NodeTag table_scans[] = {T_SeqScan, T_IndexScan,   T_IndexOnlyScan, T_BitmapHeapScan,
                                     T_TidScan, T_ForeignScan, T_CustomScan};
  if (ir::contains(Span<NodeTag>(table_scans), nodeTag(plan)) && as<Scan>(plan)->scanrelid != 0)
    node.table = exec_rt_fetch(as<Scan>(plan)->scanrelid, state->state)->relid;
  if (IsA(plan, IndexScan)) node.index = as<IndexScan>(plan)->indexid;
  if (IsA(plan, IndexOnlyScan)) node.index = as<IndexOnlyScan>(plan)->indexid;
  if (IsA(plan, BitmapIndexScan)) node.index = as<BitmapIndexScan>(plan)->indexid;
  return node;
}

bool appends_partitions(const Plan* plan) {
  const Bitmapset* parents = IsA(plan, Append)        ? as<Append>(plan)->apprelids
                             : IsA(plan, MergeAppend) ? as<MergeAppend>(plan)->apprelids
                                                      : nullptr;
  return parents != nullptr;
}

// Of the partitions below an Append, only the first is visited, and without its names.
struct OutlineWalker {
  FunctionRef<void(const OutlineNode&)> visit;
  int depth = 0;
  bool is_partition = false;
  bool is_first_of_many = false;

  bool operator()(Node* found) const {
    auto* state = as<PlanState>(found);
    OutlineNode node = describe_node(state, depth);
    if (is_partition) node.table = node.index = InvalidOid;
    const bool has_partitions = appends_partitions(state->plan) && parent_of(state) != InvalidOid;
    if (has_partitions) node.table = parent_of(state);
    visit(node);
    walk_plan_children(state, OutlineWalker{visit, depth + 1, is_partition || has_partitions, has_partitions});
    return is_first_of_many;
  }

  static Oid parent_of(const PlanState* state) {
    const Plan* plan = state->plan;
    const Bitmapset* parents = IsA(plan, Append) ? as<Append>(plan)->apprelids : as<MergeAppend>(plan)->apprelids;
    return exec_rt_fetch(bms_next_member(parents, -1), state->state)->relid;
  }
};

}  // namespace

uint64 plan_id_of(const QueryDesc* execution) {
  uint64 id = 1;
  const auto add = [&](const OutlineNode& node) {
    id = hash_bytes_extended(reinterpret_cast<const unsigned char*>(node.name), static_cast<int>(strlen(node.name)),
                             id + node.depth + (uint64{node.table} << 8) + (uint64{node.index} << 32));
  };
  OutlineWalker{add}(as_node(execution->planstate));
  return id;
}

char* outline_of(const QueryDesc* execution) {
  StringInfoData text;
  initStringInfo(&text);
  const auto add = [&](const OutlineNode& node) {
    if (node.depth > 0) appendStringInfo(&text, "\n%*s-> ", 2 * node.depth - 2, "");
    appendStringInfoString(&text, node.name);
    if (const char* index = OidIsValid(node.index) ? get_rel_name(node.index) : nullptr)
      appendStringInfo(&text, " using %s", index);
    if (const char* table = OidIsValid(node.table) ? get_rel_name(node.table) : nullptr)
      appendStringInfo(&text, " on %s", table);
  };
  OutlineWalker{add}(as_node(execution->planstate));
  return text.data;
}

}  // namespace pg::autopilot
