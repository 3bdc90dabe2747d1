// Picks the paths that we can use out of a scan that the server planned, and prices them for how they will be used.
#include <cmath>

#include "cost/formulas.h"
#include "ir/predicate.h"
#include "pg/access/key_conditions.h"
#include "pg/access/lookup_paths.h"
#include "pg/access/table_access.h"
#include "pg/access/tested_conditions.h"
#include "pg/compat/planner.h"
#include "pg/support/tree_walk.h"
#include "stats/estimator.h"

extern "C" {
#include "catalog/pg_am.h"
#include "optimizer/clauses.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"
}

namespace pg {
namespace {

// Whether the path neither sorts nor gathers. Those are decisions for the memo.
bool is_bare_scan(Path* path) {
  const NodeTag type = without_projection(path)->pathtype;
  return type != T_Sort && type != T_IncrementalSort && type != T_Gather && type != T_GatherMerge;
}

bool fits_in_cache(const RelOptInfo* rel) { return rel->pages <= static_cast<BlockNumber>(effective_cache_size); }

// The number of values of its first column that a B-tree skip scan steps through. Zero unless the scan has conditions
// on later columns only.
double skips(PlannerInfo* root, const IndexPath* path) {
  const IndexOptInfo* index = path->indexinfo;
  if (index->relam != BTREE_AM_OID || path->indexclauses == NIL ||
      nth<IndexClause>(path->indexclauses, 0)->indexcol == 0)
    return 0;
  VariableStatData data;
  examine_variable(root, as_node(nth<TargetEntry>(index->indextlist, 0)->expr), 0, &data);
  bool is_guess = false;
  const double values = get_variable_numdistinct(&data, &is_guess);
  ReleaseVariableStats(data);
  return std::min<double>(values, index->pages);
}

// The executor descends the index once to find the next value, and once to find that value's rows.
constexpr double descents_per_skip = 2;
// Mirrors the factor that the server's btcostestimate puts on the correlation of a multi-column index.
constexpr double multi_column_discount = 0.75;

// Whether the scan reads the entries of one key of a B-tree. Those are stored in the order of their rows.
bool reads_one_key(const IndexPath* path) {
  const IndexOptInfo* index = path->indexinfo;
  int equated = 0;
  for (const IndexClause* key : each<IndexClause>(path->indexclauses)) {
    const auto* test = as<OpExpr>(key->rinfo->clause);
    if (key->indexcol == equated && IsA(test, OpExpr) && get_oprrest(test->opno) == F_EQSEL) ++equated;
  }
  return index->relam == BTREE_AM_OID && equated == index->nkeycolumns;
}

// How many pages one run of an index scan visits. The better the table's physical order follows the index, the more
// rows are found on each page.
double page_visits(PlannerInfo* root, IndexPath* path) {
  IndexOptInfo* index = path->indexinfo;
  const double rows = path->indexselectivity * index->rel->tuples;
  const double heap_fraction = path->path.pathtype == T_IndexOnlyScan ? 1 - index->rel->allvisfrac : 1;
  // Each skip's rows are on other pages than the previous skip's.
  if (const double skipped = skips(root, path); skipped > 0)
    return descents_per_skip * skipped + heap_fraction * std::max(rows, 1.0);
  if (rows <= 1 || heap_fraction == 0) return heap_fraction;
  using Estimator = void (*)(PlannerInfo*, IndexPath*, double, Cost*, Cost*, Selectivity*, double*, double*);
  double unused = 0;
  double correlation = 0;
  reinterpret_cast<Estimator>(index->amcostestimate)(root, path, 1, &unused, &unused, &unused, &correlation, &unused);
  if (index->relam == BTREE_AM_OID && index->nkeycolumns > 1) correlation /= multi_column_discount;
  const double visits = 1 + (rows - 1) * (1 - std::min(1.0, correlation * correlation));
  return heap_fraction * (reads_one_key(path) ? std::min<double>(visits, index->rel->pages + 1) : visits);
}

// The share of the server's estimate of a bitmap's pages that it does read. The server takes the rows of an OR to be
// scattered, even where the table is stored in the order of each arm's index. No correlation describes the nulls.
double share_of_scattered_pages(PlannerInfo* root, const BitmapOrPath* bitmap, double scattered) {
  double pages = 0;
  for (const Path* arm : each<Path>(bitmap->bitmapquals)) {
    if (!IsA(arm, IndexPath) || as<IndexPath>(arm)->indexinfo->relam != BTREE_AM_OID) return 1;
    IndexPath index = *as<IndexPath>(arm);
    index.path.pathtype = T_IndexScan;
    const bool finds_range = index.indexclauses != NIL && index.indexinfo->nkeycolumns == 1 &&
                             IsA(nth<IndexClause>(index.indexclauses, 0)->rinfo->clause, OpExpr);
    pages += finds_range ? page_visits(root, &index) + index.indexselectivity * arm->parent->pages
                         : index.indexselectivity * arm->parent->tuples;
  }
  return std::min(1.0, pages / scattered);
}

// What the server overcharges for reading the pages of an OR's bitmap once. The price of a page mirrors its
// cost_bitmap_heap_scan.
double overcharge_for_scattering(PlannerInfo* root, RelOptInfo* rel, Path* bitmap) {
  if (!IsA(bitmap, BitmapOrPath)) return 0;
  const double pages = compute_bitmap_pages(root, rel, bitmap, 1, nullptr, nullptr);
  if (pages < 2) return 0;
  double random = 0;
  double sequential = 0;
  get_tablespace_page_costs(rel->reltablespace, &random, &sequential);
  const double per_page = random - (random - sequential) * std::sqrt(pages / std::max<double>(rel->pages, pages));
  return pages * per_page * (1 - share_of_scattered_pages(root, as<BitmapOrPath>(bitmap), pages));
}

// A path's average cost over `loops` runs, of which the later ones find their pages cached. It adds what the server
// leaves out: the time to visit a page that is in the buffer pool.
ir::Cost cost_in_loop(PlannerInfo* root, Path* path, double loops, const ir::CostParameters& costs) {
  const ir::Formulas formulas(costs);
  const auto processes = [&](int workers) { return ir::parallel_divisor(workers, costs); };
  const RelOptInfo* rel = path->parent;
  const List* children = NIL;
  switch (nodeTag(path)) {
    case T_IndexPath: {
      IndexPath index = *as<IndexPath>(path);
      if (loops > 1)
        cost_index(&index, root, fits_in_cache(rel) ? formulas.loops_with_warm_cache(loops, rel->pages) : loops,
                   /*partial_path=*/false);
      const double visits = page_visits(root, &index) / processes(path->parallel_workers);
      return {index.path.startup_cost,
              index.path.total_cost + visits * formulas.page_visit(rel->pages) +
                  condition_surcharge(root, path,
                                      index.indexselectivity * rel->tuples / processes(path->parallel_workers), costs)};
    }
    case T_BitmapHeapPath: {
      Path heap = *path;
      Path* bitmap = as<BitmapHeapPath>(path)->bitmapqual;
      IndexPath index;
      if (loops > 1 && IsA(bitmap, IndexPath)) {
        index = *as<IndexPath>(bitmap);
        cost_index(&index, root, loops, /*partial_path=*/false);
        bitmap = &index.path;
      }
      if (loops > 1) cost_bitmap_heap_scan(&heap, root, path->parent, nullptr, bitmap, loops);
      if (loops <= 1) heap.total_cost -= overcharge_for_scattering(root, path->parent, bitmap);
      Cost unused = 0;
      Selectivity selectivity = 0;
      cost_bitmap_tree_node(bitmap, &unused, &selectivity);
      const double setup = costs.scans.bitmap_setup_tuples * costs.cpu_tuple;
      const double visits =
          std::clamp<double>(selectivity * rel->tuples, 1, rel->pages + 1) / processes(path->parallel_workers) +
          (IsA(bitmap, IndexPath) ? descents_per_skip * skips(root, as<IndexPath>(bitmap)) : 0);
      return {
          heap.startup_cost + setup,
          heap.total_cost + setup + visits * formulas.page_visit(rel->pages) +
              condition_surcharge(root, path, selectivity * rel->tuples / processes(path->parallel_workers), costs)};
    }
    case T_Path: {
      // The server does not divide a parallel scan's page reads among the workers, as they share a disk. Cached pages
      // are read in parallel, so divide them here.
      double page_cost = 0;
      if (path->pathtype == T_SeqScan && fits_in_cache(rel))
        get_tablespace_page_costs(rel->reltablespace, nullptr, &page_cost);
      return {path->startup_cost,
              path->total_cost - page_cost * rel->pages * (1 - 1 / processes(path->parallel_workers)) +
                  condition_surcharge(root, path, rel->tuples / processes(path->parallel_workers), costs)};
    }
    case T_ProjectionPath: children = list_make1(as<ProjectionPath>(path)->subpath); break;
    case T_AppendPath: children = as<AppendPath>(path)->subpaths; break;
    case T_MergeAppendPath: children = as<MergeAppendPath>(path)->subpaths; break;
    default: break;
  }
  ir::Cost cost{path->startup_cost, path->total_cost};
  for (Path* child : each<Path>(children)) {
    // Leave a non-partial child of a Parallel Append as it is: the Append's cost includes only part of the child's.
    if (child->parallel_workers == 0 && path->parallel_workers != 0) continue;
    const ir::Cost own = cost_in_loop(root, child, loops, costs);
    cost.total +=
        (own.total - child->total_cost) * processes(child->parallel_workers) / processes(path->parallel_workers);
    // A merge needs the first row of every child, which takes a filter that passes few rows much of its scan.
    if (IsA(path, MergeAppendPath)) cost.startup += (own.total - own.startup) / (child->rows + 1);
  }
  cost.total = std::max(cost.total, cost.startup);
  return cost;
}

// What a sequential scan's filter costs beyond the server's figure, which prices LIKE and `numeric` like an integer
// comparison. If there are several conjuncts, only some are assumed to be evaluated for each row.
double filter_surcharge(const ir::Scan& scan, const Path* path, const ir::CostParameters& costs) {
  if (path->pathtype != T_SeqScan) return 0;
  const double per_row = std::max(0.0, scan.filter->cost - path->parent->baserestrictcost.per_tuple);
  return per_row * (scan.filter->is(ScalarKind::and_of) ? costs.scans.evaluated_conjuncts : 1) * path->parent->tuples /
         ir::parallel_divisor(path->parallel_workers, costs);
}

// Whether the path finds rows by an index condition that passes the test.
bool searches_by(Path* path, FunctionRef<bool(Expr*)> test) {
  path = without_projection(path);
  const List* parts = IsA(path, BitmapHeapPath)    ? list_make1(as<BitmapHeapPath>(path)->bitmapqual)
                      : IsA(path, BitmapAndPath)   ? as<BitmapAndPath>(path)->bitmapquals
                      : IsA(path, BitmapOrPath)    ? as<BitmapOrPath>(path)->bitmapquals
                      : IsA(path, AppendPath)      ? as<AppendPath>(path)->subpaths
                      : IsA(path, MergeAppendPath) ? as<MergeAppendPath>(path)->subpaths
                                                   : NIL;
  for (Path* part : each<Path>(parts)) {
    if (searches_by(part, test)) return true;
  }
  for (const IndexClause* clause : each<IndexClause>(IsA(path, IndexPath) ? as<IndexPath>(path)->indexclauses : NIL)) {
    if (test(clause->rinfo->clause)) return true;
  }
  return false;
}

bool searches_by_outer_row(const PlannedScan& planned, Path* path) {
  return searches_by(path, [&](Expr* condition) {
    const Bitmapset* used = pull_paramids(condition);
    return std::ranges::any_of(planned.params,
                               [&](const ParamUse& use) { return bms_is_member(use.param->paramid, used); });
  });
}

// How many times the server's search for the keys of a policy the path is expected to do. One if it does none.
double policy_key_searches(const PlannedScan& planned, Path* path) {
  const PlannerInfo* root = planned.stock->root();
  const auto is_key = [&](Expr* condition) { return is_key_condition(root, as_node(condition)); };
  return planned.scan->policy_use == ir::PolicyUse::by_keys && searches_by(path, is_key) ? key_count_factor(root) : 1;
}

// The part of the path's cost that goes on reading the same pages for every outer row, where they are more than a few.
double cost_of_full_scans(const PlannedScan& planned, Path* path, const ir::CostParameters& costs) {
  path = without_projection(path);
  if (IsA(path, AppendPath)) {
    double cost = 0;
    for (Path* child : each<Path>(as<AppendPath>(path)->subpaths)) cost += cost_of_full_scans(planned, child, costs);
    return cost;
  }
  double share = path->pathtype == T_SeqScan ? 1 : 0;
  if (planned.order.empty() && !searches_by_outer_row(planned, path)) {
    if (IsA(path, IndexPath)) share = as<IndexPath>(path)->indexselectivity;
    Cost ignored = 0;
    if (IsA(path, BitmapHeapPath)) cost_bitmap_tree_node(as<BitmapHeapPath>(path)->bitmapqual, &ignored, &share);
    // The range may also hold every row that has come since ANALYZE, as a new tenant's does.
    if (path->parent->reloptkind == RELOPT_BASEREL)
      share += server_table(planned.scan->table).unanalyzed_share(path->parent->tuples);
  }
  const bool counts = share * path->parent->pages > costs.risk.harmless_pages && path->total_cost < disable_cost;
  return counts ? path->total_cost : 0;
}

// The premium on a look-up of cost `cost` that tests the outer row against a whole table or a fixed range of it, where
// an index or a hash join could serve it. That is as risky as any loop without an index. An equality pays it even if
// only its first match is read, as there may be none.
ir::Cost risk_of_unindexed_lookup(const PlannedScan& planned, Path* path, double cost,
                                  const ir::CostParameters& costs) {
  if (planned.params.empty()) return {};
  const ir::Scan& scan = *planned.scan;
  ColumnSet outer;
  for (const ParamUse& use : planned.params) outer.add(use.column);
  bool is_searchable = false;
  bool has_equality = false;
  for (const ScalarRef conjunct : ir::conjuncts(scan.filter)) {
    is_searchable |= conjunct->columns.intersects(outer) && scan.may_search_by(conjunct);
    has_equality |= ir::hash_key(conjunct, outer, ir::columns_of(scan.attributes)).has_value();
  }
  const double full_scans = is_searchable || has_equality ? cost_of_full_scans(planned, path, costs) : 0;
  if (full_scans == 0) return {};
  const double premium = cost * std::min(1.0, full_scans / path->total_cost) * (costs.risk.unindexed_lookup_factor - 1);
  return {has_equality ? premium : 0, premium};
}

// The factor by which the server overcharges a look-up in a partitioned table. Run-time pruning leaves one partition
// when the outer row supplies the partition key, but the server charges for them all.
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

// Finds a subquery that a CASE or a COALESCE evaluates only conditionally.
struct GuardedSubqueryFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, CoalesceExpr) && checkExprHasSubLink(as_node(list_copy_tail(as<CoalesceExpr>(node)->args, 1))))
      return true;
    if (IsA(node, CaseExpr)) {
      const auto* choice = as<CaseExpr>(node);
      List* branches = lappend(list_copy_tail(choice->args, 1), nth<CaseWhen>(choice->args, 0)->result);
      if (checkExprHasSubLink(as_node(lappend(branches, choice->defresult)))) return true;
    }
    return walk_children(node, *this);
  }
};

// Whether the subqueries of the table's policies allow the scan below a Gather. The server knows which SubPlans can run
// in a worker. The InitPlans move above the Gather, which runs them all before it starts, so none may be guarded.
bool policies_allow_workers(const PlannedScan& planned) {
  PlannerInfo* root = planned.stock->root();
  if (root->init_plans == NIL) return true;
  // A Gather would compute the keys even if the scan never starts.
  if (planned.scan->policy_use != ir::PolicyUse::tested) return false;
  return find_base_rel(root, 1)->consider_parallel && is_parallel_safe(root, as_node(root->processed_tlist)) &&
         !GuardedSubqueryFinder{}(as_node(server_table(planned.scan->table).entry->securityQuals));
}

// The server may call a path unsafe only because the InitPlans would be attached to it.
bool is_safe_in_worker(const PlannedScan& planned, Path* path) {
  const bool has_initplans = planned.stock->root()->init_plans != NIL;
  return planned.may_run_in_worker &&
         (path->parallel_safe || (has_initplans && !IsA(without_projection(path), CustomPath)));
}

// A path of the table's own relation, with the cost of the InitPlans that the server adds to those of the final one.
Path* with_initplan_cost(const PlannerInfo* root, Path* path) {
  for (const SubPlan* initplan : each<SubPlan>(root->init_plans)) {
    path->startup_cost += initplan->startup_cost + initplan->per_call_cost;
    path->total_cost += initplan->startup_cost + initplan->per_call_cost;
  }
  return path;
}

}  // namespace

void collect_paths(PlannedScan& planned) {
  PlannerInfo* root = planned.stock->root();
  for (Path* path : each<Path>(planned.stock->final_rel()->pathlist)) {
    if (is_bare_scan(path)) planned.serial_paths.push_back(path);
  }
  if (planned.order.empty() && !planned.params.empty()) add_index_paths(planned);
  planned.may_run_in_worker = policies_allow_workers(planned);
  if (!planned.may_run_in_worker || !planned.params.empty()) return;

  // The final relation keeps no partial paths once there is an ORDER BY, and may keep none if there is an InitPlan.
  const RelOptInfo* final = planned.stock->final_rel();
  const bool is_final = planned.order.empty() && (final->partial_pathlist != NIL || root->init_plans == NIL);
  const RelOptInfo* rel = is_final ? final : find_base_rel(root, 1);
  for (Path* path : each<Path>(rel->partial_pathlist)) {
    if (pathkeys_contained_in(root->sort_pathkeys, path->pathkeys) &&
        equal(path->pathtarget->exprs, root->upper_targets[UPPERREL_FINAL]->exprs)) {
      planned.partial_paths.push_back(is_final ? path : with_initplan_cost(root, path));
    }
  }
}

ir::AccessPath price_path(const PlannedScan& planned, Path* path, const ir::Required& required,
                          const ir::CostParameters& costs) {
  Path* scan = without_projection(path);
  const double partitions = planned.params.empty() ? 1 : partitions_per_run(planned, scan);
  const double searches = policy_key_searches(planned, scan);
  ir::Cost cost =
      cost_in_loop(planned.stock->root(), path, required.loops * std::max(1.0, searches) / partitions, costs);
  cost.total = cost.at(searches) + filter_surcharge(*planned.scan, scan, costs);
  cost = {compat::without_disable_cost(cost.startup / partitions),
          compat::without_disable_cost(cost.total / partitions)};
  if (required.workers != 0 && required.workers != path->parallel_workers) {
    const double scale =
        ir::parallel_divisor(path->parallel_workers, costs) / ir::parallel_divisor(required.workers, costs);
    cost.total = cost.startup + (cost.total - cost.startup) * scale;
  }
  if (planned.scan->policy_use == ir::PolicyUse::when_exempt) cost = cost * costs.risk.chance_of_surprise;
  ir::AccessPath priced{{cost}, compat::is_disabled(path), is_safe_in_worker(planned, path), tests_rows(path)};
  priced.price.risk = risk_of_unindexed_lookup(planned, scan, cost.total, costs);
  return priced;
}

}  // namespace pg
