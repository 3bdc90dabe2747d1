#include "pg/access/lookup_paths.h"

extern "C" {
#include "catalog/pg_am.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
}

namespace pg {
namespace {

// The index and bitmap paths of a table, which the server may have dropped for a sequential scan.
List* index_paths_of(PlannerInfo* root, RelOptInfo* rel) {
  List* const serial = std::exchange(rel->pathlist, NIL);
  List* const partial = std::exchange(rel->partial_pathlist, NIL);
  create_index_paths(root, rel);
  rel->partial_pathlist = partial;
  return std::exchange(rel->pathlist, serial);
}

// The scan of the one B-tree from which a bitmap scan makes its bitmap. Null for any other path.
Path* btree_below(Path* path) {
  Path* index = IsA(path, BitmapHeapPath) ? as<BitmapHeapPath>(path)->bitmapqual : nullptr;
  const bool is_btree =
      index != nullptr && IsA(index, IndexPath) && as<IndexPath>(index)->indexinfo->relam == BTREE_AM_OID;
  return is_btree ? index : nullptr;
}

// A partition's cheapest plain index scan that has a search key, or else its present path.
Path* by_index(PlannerInfo* root, Path* partition) {
  Path* scan = without_projection(partition);
  RelOptInfo* rel = scan->parent;
  Path* best = btree_below(scan);
  if (scan->pathtype == T_SeqScan && rel->indexlist != NIL && rel->pages > 1) {
    for (Path* path : each<Path>(index_paths_of(root, rel))) {
      Path* index = IsA(path, IndexPath) && as<IndexPath>(path)->indexclauses != NIL ? path : btree_below(path);
      if (index != nullptr && (best == nullptr || index->total_cost < best->total_cost)) best = index;
    }
  }
  return best == nullptr ? partition : as<Path>(create_projection_path(root, rel, best, partition->pathtarget));
}

void add_for_partitions(PlannedScan& planned) {
  PlannerInfo* root = planned.stock->root();
  if (planned.serial_paths.empty()) return;
  Path* cheapest = planned.serial_paths[0];
  if (!IsA(without_projection(cheapest), AppendPath)) return;
  const auto* append = as<AppendPath>(without_projection(cheapest));
  List* partitions = NIL;
  bool differs = false;
  for (Path* partition : each<Path>(append->subpaths)) {
    partitions = lappend(partitions, by_index(root, partition));
    differs |= llast(partitions) != partition;
  }
  if (!differs) return;
  RelOptInfo* rel = append->path.parent;
  auto* indexed = as<Path>(create_append_path(root, rel, partitions, NIL, NIL, /*required_outer=*/nullptr,
                                              /*parallel_workers=*/0, /*parallel_aware=*/false, append->path.rows));
  indexed->pathtarget = append->path.pathtarget;
  planned.serial_paths.push_back(IsA(cheapest, ProjectionPath)
                                     ? as<Path>(create_projection_path(root, rel, indexed, cheapest->pathtarget))
                                     : indexed);
}

}  // namespace

void add_index_paths(PlannedScan& planned) {
  PlannerInfo* root = planned.stock->root();
  RelOptInfo* rel = find_base_rel(root, 1);
  if (root->simple_rte_array[1]->tablesample != nullptr || IS_DUMMY_REL(rel)) return;
  if (root->simple_rte_array[1]->inh) return add_for_partitions(planned);
  if (rel->indexlist == NIL) return;

  const auto has = [&](NodeTag type) {
    return std::ranges::any_of(planned.serial_paths, [&](Path* p) { return without_projection(p)->type == type; });
  };
  if (!has(T_IndexPath) && !has(T_BitmapHeapPath)) {
    for (Path* path : each<Path>(index_paths_of(root, rel))) planned.serial_paths.push_back(path);
  }
  if (has(T_IndexPath)) return;
  for (Path* path : Vec<Path*>(planned.serial_paths)) {
    if (Path* index = btree_below(without_projection(path)))
      planned.serial_paths.push_back(
          as<Path>(create_projection_path(root, rel, index, root->upper_targets[UPPERREL_FINAL])));
  }
}

}  // namespace pg
