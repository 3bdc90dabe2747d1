// The server drops a path as soon as it has a cheaper one. So the paths that a hint asks for are made again, each kind
// on its own, in place of the usual ones. That happens in `set_rel_pathlist_hook`, which sees each partition before the
// Append over them is made.
#include "pg/access/hinted_paths.h"

extern "C" {
#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
}

namespace pg {
namespace {

using ir::hints::Methods;
using ir::hints::ScanChoice;
namespace methods = ir::hints::scan;

set_rel_pathlist_hook_type earlier_pathlist_hook = nullptr;

// It hangs from the parent's `join_search_private`, and so ends with the run, even after an error.
struct PathRequest {
  const void* owner = &earlier_pathlist_hook;  // Tells it from what another extension may have put there.
  const ScanChoice* choice;
  const ScanChoice* workers;
};

ir::hints::IndexNames names_of_index(Oid index) {
  const List* family = lcons_oid(index, get_rel_relispartition(index) ? get_partition_ancestors(index) : NIL);
  auto* names = new_array<std::string_view>(list_length(family));
  for (int i = 0; i < list_length(family); ++i) {
    const char* name = get_rel_name(list_nth_oid(family, i));
    names[i] = name != nullptr ? name : "";  // A hypothetical index has none.
  }
  return {names, static_cast<std::size_t>(list_length(family))};
}

Methods method_of_path(const Path* path) {
  switch (path->pathtype) {
    case T_SeqScan: return methods::sequential;
    case T_TidScan:
    case T_TidRangeScan: return methods::tid;
    case T_IndexScan: return methods::index;
    case T_IndexOnlyScan: return methods::index_only;
    case T_BitmapHeapScan: return methods::bitmap;
    default: return methods::other;
  }
}

// Makes the paths of one table that a choice allows. It changes the server's settings, which the caller must restore.
class PathMaker {
 public:
  PathMaker(PlannerInfo* root, RelOptInfo* rel, const ScanChoice& choice) : root_(root), rel_(rel), choice_(choice) {}

  List* serial = NIL;
  List* partial = NIL;

  void make_paths() {
    const bool index_scans = is_on(methods::index | methods::index_only, enable_indexscan);
    const bool bitmap_scans = is_on(methods::bitmap, enable_bitmapscan);
    enable_seqscan = is_on(methods::sequential | methods::batch, enable_seqscan);
    enable_tidscan = is_on(methods::tid, enable_tidscan);
    enable_indexonlyscan = is_on(methods::index_only, enable_indexonlyscan);
    if (allows(methods::sequential | methods::batch)) add_sequential_paths();
    if (allows(methods::tid)) collect(methods::tid, [&] { create_tidscan_paths(root_, rel_); });

    List* indexes = usable_indexes();
    enable_indexscan = index_scans;
    enable_bitmapscan = false;
    for (IndexOptInfo* index : each<IndexOptInfo>(allows(methods::index | methods::index_only) ? indexes : NIL))
      collect_over(list_make1(index), choice_.methods & (methods::index | methods::index_only));
    enable_indexscan = false;
    enable_bitmapscan = bitmap_scans;
    if (choice_.intersects_bitmaps) return add_intersection(indexes);
    if (allows(methods::bitmap)) collect_over(indexes, methods::bitmap);
  }

 private:
  bool allows(Methods wanted) const { return (choice_.methods & wanted) != 0; }
  // A method that a hint names overrules its `enable_*` setting. One that it only leaves open does not.
  bool is_on(Methods wanted, bool setting) const { return allows(wanted) && (setting || !allows(methods::other)); }

  // In the order in which the choice lists them, if it does.
  List* usable_indexes() const {
    List* usable = NIL;
    for (std::size_t i = 0; i < std::max<std::size_t>(1, choice_.indexes.size()); ++i) {
      const ScanChoice one{.indexes = {choice_.indexes.data() + i, choice_.indexes.empty() ? 0U : 1U}};
      for (IndexOptInfo* index : each<IndexOptInfo>(rel_->indexlist)) {
        const ir::hints::IndexNames names = names_of_index(index->indexoid);
        if (choice_.may_use(names) && one.may_use(names)) usable = list_append_unique_ptr(usable, index);
      }
    }
    return usable;
  }

  void collect(Methods wanted, FunctionRef<void()> create) {
    rel_->pathlist = rel_->partial_pathlist = NIL;
    create();
    for (Path* path : each<Path>(rel_->pathlist)) {
      if ((method_of_path(path) & wanted) != 0) serial = lappend(serial, path);
    }
    for (Path* path : each<Path>(rel_->partial_pathlist)) {
      if ((method_of_path(path) & wanted) != 0) partial = lappend(partial, path);
    }
  }

  void collect_over(List* indexes, Methods wanted) {
    List* const all = std::exchange(rel_->indexlist, indexes);
    collect(wanted, [&] { create_index_paths(root_, rel_); });
    rel_->indexlist = all;
  }

  void add_sequential_paths() {
    serial = lappend(serial, create_seqscan_path(root_, rel_, /*required_outer=*/nullptr, /*parallel_workers=*/0));
    const int workers = compute_parallel_worker(rel_, rel_->pages, -1, max_parallel_workers_per_gather);
    if (rel_->consider_parallel && workers > 0)
      partial = lappend(partial, create_seqscan_path(root_, rel_, /*required_outer=*/nullptr, workers));
  }

  void add_intersection(const List* indexes) {
    List* bitmaps = NIL;
    for (IndexOptInfo* index : each<IndexOptInfo>(indexes)) {
      collect_over(list_make1(index), methods::bitmap);
      if (serial != NIL) bitmaps = lappend(bitmaps, nth<BitmapHeapPath>(serial, 0)->bitmapqual);
      serial = partial = NIL;
    }
    if (list_length(bitmaps) < 2) return;
    collect(methods::bitmap, [&] {
      auto* both = as<Path>(create_bitmap_and_path(root_, rel_, bitmaps));
      add_path(rel_, as<Path>(create_bitmap_heap_path(root_, rel_, both, /*required_outer=*/nullptr, 1, 0)));
      if (rel_->consider_parallel) create_partial_bitmap_paths(root_, rel_, both);
    });
  }

  PlannerInfo* root_;
  RelOptInfo* rel_;
  const ScanChoice& choice_;
};

void replace_paths(PlannerInfo* root, RelOptInfo* rel, const ScanChoice& choice, const ScanChoice* workers) {
  List* const usual = rel->pathlist;
  List* const usual_partial = rel->partial_pathlist;
  const auto settings = [] {
    return std::tie(enable_seqscan, enable_tidscan, enable_indexscan, enable_indexonlyscan, enable_bitmapscan,
                    max_parallel_workers_per_gather);
  };
  const std::tuple<bool, bool, bool, bool, bool, int> before = settings();
  if (workers != nullptr && workers->workers >= 0) {
    max_parallel_workers_per_gather = workers->workers;
    if (workers->forces_workers) rel->rel_parallel_workers = workers->workers;
  }
  PathMaker maker(root, rel, choice);
  PG_TRY();
  { maker.make_paths(); }
  PG_FINALLY();
  { settings() = before; }
  PG_END_TRY();

  rel->pathlist = maker.serial == NIL ? usual : NIL;
  rel->partial_pathlist = maker.serial == NIL ? usual_partial : NIL;
  if (maker.serial == NIL) return;
  for (Path* path : each<Path>(maker.serial)) add_path(rel, path);
  for (Path* path : each<Path>(maker.partial)) add_partial_path(rel, path);
}

void choose_paths(PlannerInfo* root, RelOptInfo* rel, Index index, RangeTblEntry* entry) {
  const auto* request =
      static_cast<const PathRequest*>(root->parent_root != nullptr ? root->parent_root->join_search_private : nullptr);
  if (request != nullptr && request->owner == &earlier_pathlist_hook && entry->rtekind == RTE_RELATION && !entry->inh &&
      entry->relkind != RELKIND_FOREIGN_TABLE && entry->tablesample == nullptr && !IS_DUMMY_REL(rel))
    replace_paths(root, rel, request->choice->for_partition(get_rel_name(entry->relid)), request->workers);
  if (earlier_pathlist_hook != nullptr) earlier_pathlist_hook(root, rel, index, entry);
}

// The paths that this one is made of.
const List* parts_of_path(Path* path) {
  switch (nodeTag(path)) {
    case T_ProjectionPath: return list_make1(as<ProjectionPath>(path)->subpath);
    case T_SortPath: return list_make1(as<SortPath>(path)->subpath);
    case T_AppendPath: return as<AppendPath>(path)->subpaths;
    case T_MergeAppendPath: return as<MergeAppendPath>(path)->subpaths;
    case T_BitmapHeapPath: return list_make1(as<BitmapHeapPath>(path)->bitmapqual);
    case T_BitmapAndPath: return as<BitmapAndPath>(path)->bitmapquals;
    case T_BitmapOrPath: return as<BitmapOrPath>(path)->bitmapquals;
    default: return NIL;
  }
}

void add_indexes(Path* path, ir::hints::Reading& reading) {
  if (IsA(path, IndexPath)) reading.indexes.push_back(names_of_index(as<IndexPath>(path)->indexinfo->indexoid));
  for (Path* part : each<Path>(parts_of_path(path))) add_indexes(part, reading);
}

void add_readings(const PlannerInfo* root, Path* path, Vec<ir::hints::Reading>& readings) {
  if (IsA(path, ProjectionPath) || IsA(path, SortPath) || IsA(path, AppendPath) || IsA(path, MergeAppendPath)) {
    for (Path* part : each<Path>(parts_of_path(path))) add_readings(root, part, readings);
    return;
  }
  const Index table = path->parent->relid;
  const char* partition = table > 1 ? get_rel_name(root->simple_rte_array[table]->relid) : "";
  ir::hints::Reading& reading = readings.emplace_back(ir::hints::Reading{partition, method_of_path(path)});
  add_indexes(path, reading);
  Path* bitmap = IsA(path, BitmapHeapPath) ? as<BitmapHeapPath>(path)->bitmapqual : path;
  reading.intersects_bitmaps = IsA(bitmap, BitmapAndPath) &&
                               reading.indexes.size() == static_cast<std::size_t>(list_length(parts_of_path(bitmap)));
}

}  // namespace

void choose_paths_below(PlannerInfo* parent, const ScanChoice* choice, const ScanChoice* workers) {
  static bool is_hooked = false;
  if (choice != nullptr && !std::exchange(is_hooked, true))
    earlier_pathlist_hook = std::exchange(set_rel_pathlist_hook, choose_paths);
  parent->join_search_private =
      choice == nullptr ? nullptr : ir::make<PathRequest>(PathRequest{.choice = choice, .workers = workers});
}

Vec<ir::hints::Reading> readings_of(const PlannerInfo* root, Path* path, bool in_batches) {
  Vec<ir::hints::Reading> readings;
  add_readings(root, path, readings);
  for (ir::hints::Reading& reading : readings) {
    if (in_batches && reading.method == methods::sequential) reading.method = methods::batch;
  }
  return readings;
}

}  // namespace pg
