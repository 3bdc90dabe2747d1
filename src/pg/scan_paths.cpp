// Picks the paths that we can use out of a scan that the server planned, and prices them for how they will be used.
#include "ir/predicate.h"
#include "pg/table_access.h"
#include "stats/estimator.h"

extern "C" {
#include "catalog/pg_am.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
}

namespace pg {
namespace {

Path* without_projection(Path* path) { return IsA(path, ProjectionPath) ? as<ProjectionPath>(path)->subpath : path; }

// Sorting and gathering are decisions for the memo.
bool is_bare_scan(Path* path) {
  const NodeTag type = without_projection(path)->pathtype;
  return type != T_Sort && type != T_IncrementalSort && type != T_Gather && type != T_GatherMerge;
}

// The server priced the scan for one run, where a small table is cheapest read whole and a bitmap saves random reads.
// Under a loop, a plain index scan usually beats both, so it is brought back.
void add_index_paths(PlannedScan& planned) {
  PlannerInfo* root = planned.stock->root();
  RelOptInfo* rel = find_base_rel(root, 1);
  if (rel->indexlist == NIL || root->simple_rte_array[1]->inh || root->simple_rte_array[1]->tablesample != nullptr ||
      IS_DUMMY_REL(rel))
    return;
  const auto has = [&](NodeTag type) {
    return std::ranges::any_of(planned.serial_paths, [&](Path* p) { return without_projection(p)->type == type; });
  };
  if (!has(T_IndexPath) && !has(T_BitmapHeapPath)) {
    List* const serial = std::exchange(rel->pathlist, NIL);
    List* const partial = std::exchange(rel->partial_pathlist, NIL);
    create_index_paths(root, rel);
    for (Path* path : each<Path>(std::exchange(rel->pathlist, serial))) planned.serial_paths.push_back(path);
    rel->partial_pathlist = partial;
  }
  if (has(T_IndexPath)) return;
  for (Path* path : Vec<Path*>(planned.serial_paths)) {
    path = without_projection(path);
    Path* index = IsA(path, BitmapHeapPath) ? as<BitmapHeapPath>(path)->bitmapqual : nullptr;
    if (index == nullptr || !IsA(index, IndexPath) || as<IndexPath>(index)->indexinfo->relam != BTREE_AM_OID) continue;
    planned.serial_paths.push_back(
        as<Path>(create_projection_path(root, rel, index, root->upper_targets[UPPERREL_FINAL])));
  }
}

// Finding a page in the buffer pool and missing the processor's cache on it, which the server does not count. Once a
// loop's page reads are spread over its runs, that is most of what an index lookup costs.
double page_visit_cost(const RelOptInfo* rel) {
  constexpr double cached_pages = 256;
  return cpu_tuple_cost * std::clamp(1.5 * std::log2(rel->pages / cached_pages + 1), 1.0, 15.0);
}

// The average over many runs, of which the later find their pages cached.
ir::Cost cost_in_loop(PlannerInfo* root, Path* path, double loops) {
  const RelOptInfo* rel = path->parent;
  switch (nodeTag(path)) {
    case T_IndexPath: {
      IndexPath index = *as<IndexPath>(path);
      cost_index(&index, root, loops, false);
      const double heap_share = path->pathtype == T_IndexOnlyScan ? 1 - rel->allvisfrac : 1;
      const double visits = std::max(1.0, index.indexselectivity * rel->tuples) * heap_share;
      return {index.path.startup_cost, index.path.total_cost + visits * page_visit_cost(rel)};
    }
    case T_BitmapHeapPath: {
      Path heap = *path;
      Path* bitmap = as<BitmapHeapPath>(path)->bitmapqual;
      IndexPath index;
      if (IsA(bitmap, IndexPath)) {
        index = *as<IndexPath>(bitmap);
        cost_index(&index, root, loops, false);
        bitmap = &index.path;
      }
      cost_bitmap_heap_scan(&heap, root, path->parent, nullptr, bitmap, loops);
      Cost unused = 0;
      Selectivity selectivity = 0;
      cost_bitmap_tree_node(bitmap, &unused, &selectivity);
      const double setup = 50 * cpu_tuple_cost;  // A new bitmap for each run.
      return {heap.startup_cost + setup,
              heap.total_cost + setup + std::max(1.0, selectivity * rel->tuples) * page_visit_cost(rel)};
    }
    case T_ProjectionPath: return cost_in_loop(root, as<ProjectionPath>(path)->subpath, loops);
    case T_AppendPath: {
      ir::Cost sum;
      for (Path* child : each<Path>(as<AppendPath>(path)->subpaths))
        sum.total += cost_in_loop(root, child, loops).total;
      return sum;
    }
    default: return {path->startup_cost, path->total_cost};
  }
}

// Run-time pruning leaves one partition when the outer row gives its key, but the server charges for them all.
double partitions_per_run(const PlannedScan& planned, Path* path) {
  const ir::Scan& scan = *planned.scan;
  const ColumnSet equated = ir::equated_columns(scan.filter, ir::columns_of(scan.attributes));
  const bool prunes =
      enable_partition_pruning && std::ranges::any_of(scan.attributes, [&](const ir::Attribute& attribute) {
        return equated.contains(attribute.column) &&
               ir::contains(server_table(scan.table).partition_key, attribute.number);
      });
  return prunes && IsA(path, AppendPath) ? std::max(1, list_length(as<AppendPath>(path)->subpaths)) : 1;
}

}  // namespace

void collect_paths(PlannedScan& planned) {
  PlannerInfo* root = planned.stock->root();
  for (Path* path : each<Path>(planned.stock->final_rel()->pathlist)) {
    if (is_bare_scan(path)) planned.serial_paths.push_back(path);
  }
  if (planned.order.empty() && !planned.params.empty()) add_index_paths(planned);
  if (planned.stock->has_subplans() || !planned.params.empty()) return;

  // The final relation keeps no partial paths once there is an ORDER BY.
  const RelOptInfo* rel = planned.order.empty() ? planned.stock->final_rel() : find_base_rel(root, 1);
  for (Path* path : each<Path>(rel->partial_pathlist)) {
    if (pathkeys_contained_in(root->sort_pathkeys, path->pathkeys) &&
        equal(path->pathtarget->exprs, root->upper_targets[UPPERREL_FINAL]->exprs)) {
      planned.partial_paths.push_back(path);
    }
  }
}

ir::AccessPath price_path(const PlannedScan& planned, Path* path, const ir::Required& required) {
  ir::AccessPath priced{{path->startup_cost, path->total_cost}};
  priced.parallel_safe = path->parallel_safe && !planned.stock->has_subplans();
  if (!planned.params.empty()) {
    const double partitions = partitions_per_run(planned, without_projection(path));
    priced.cost = cost_in_loop(planned.stock->root(), path, std::max(1.0, required.loops / partitions));
    priced.cost.total = std::max(priced.cost.startup, priced.cost.total / partitions);
  }
#if PG_VERSION_NUM >= 180000
  priced.disabled = path->disabled_nodes > 0;
#else
  priced.disabled = path->total_cost >= disable_cost;
  priced.cost = {std::fmod(priced.cost.startup, disable_cost), std::fmod(priced.cost.total, disable_cost)};
#endif
  if (required.workers != 0 && required.workers != path->parallel_workers) {
    const ir::CostSettings costs{.leader_participates = parallel_leader_participation};
    const double scale =
        ir::parallel_divisor(path->parallel_workers, costs) / ir::parallel_divisor(required.workers, costs);
    priced.cost.total = priced.cost.startup + (priced.cost.total - priced.cost.startup) * scale;
  }
  return priced;
}

}  // namespace pg
