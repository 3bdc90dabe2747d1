// Finds and prices the sequential path of a scan, which emission turns into batch scans.
#include "cost/formulas.h"
#include "pg/access/lookup_paths.h"
#include "pg/access/stable_calls.h"
#include "pg/access/table_access.h"
#include "pg/compat/planner.h"
#include "pg/support/heap.h"
#include "pg/support/tree_walk.h"
#include "stats/estimator.h"

extern "C" {
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/spccache.h"
}

namespace pg {
namespace {

// The scans of single tables that the path appends, or the path itself.
List* leaves_of(Path* path) {
  path = without_projection(path);
  if (!IsA(path, AppendPath)) return list_make1(path);
  List* leaves = NIL;
  for (Path* child : each<Path>(as<AppendPath>(path)->subpaths)) leaves = list_concat(leaves, leaves_of(child));
  return leaves;
}

bool reads_heap_in_sequence(const PlannerInfo* root, const Path* leaf) {
  return leaf->pathtype == T_SeqScan && is_heap(root->simple_rte_array[leaf->parent->relid]->relid);
}

// For a table with children, this is one of the server's own paths in which some child is read sequentially.
Path* find_sequential_path(const PlannedScan& planned, bool partial) {
  PlannerInfo* root = planned.stock->root();
  for (Path* path : partial ? planned.partial_paths : planned.serial_paths) {
    for (const Path* leaf : each<Path>(leaves_of(path))) {
      if (reads_heap_in_sequence(root, leaf)) return path;
    }
  }
  // The server has dropped the sequential path for a cheaper one, which a batch scan may yet beat.
  RelOptInfo* rel = find_base_rel(root, 1);
  const RangeTblEntry* entry = root->simple_rte_array[1];
  if (entry->inh || entry->tablesample != nullptr || IS_DUMMY_REL(rel) || root->init_plans != NIL ||
      !is_heap(entry->relid))
    return nullptr;
  const int workers = partial ? compute_parallel_worker(rel, rel->pages, -1, max_parallel_workers_per_gather) : 0;
  if (partial && (workers == 0 || !rel->consider_parallel || !planned.params.empty())) return nullptr;
  Path* scan = create_seqscan_path(root, rel, /*required_outer=*/nullptr, workers);
  return as<Path>(create_projection_path(root, rel, scan, root->upper_targets[UPPERREL_FINAL]));
}

// Whether the server's cheapest serial path finds the rows by an index.
bool prefers_index_search(const PlannedScan& planned) {
  if (planned.serial_paths.empty()) return false;
  const Path* best = without_projection(std::ranges::min(planned.serial_paths, {}, &Path::total_cost));
  return IsA(best, BitmapHeapPath) || (IsA(best, IndexPath) && (as<IndexPath>(best)->indexclauses != NIL ||
                                                                as<IndexPath>(best)->indexinfo->indpred != NIL));
}

struct StatementParameterFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    return IsA(node, Param) ? as<Param>(node)->paramkind == PARAM_EXTERN : walk_children(node, *this);
  }
};

// Whether a generic plan tests a parameter against a column of a partial index's predicate. A custom plan may be able
// to use that index, and the plan cache must not give that plan up for a batch scan that only looks as cheap.
bool custom_plan_may_use_partial_index(const RelOptInfo* rel) {
  Bitmapset* in_predicates = nullptr;
  for (const IndexOptInfo* index : each<IndexOptInfo>(rel->indexlist)) {
    if (!index->predOK) pull_varattnos(as_node(index->indpred), rel->relid, &in_predicates);
  }
  Bitmapset* tested = nullptr;
  for (const RestrictInfo* condition : each<RestrictInfo>(rel->baserestrictinfo)) {
    Node* clause = as_node(condition->clause);
    if (StatementParameterFinder{}(clause)) pull_varattnos(clause, rel->relid, &tested);
  }
  return bms_overlap(in_predicates, tested);
}

// The cost of testing one row, without the parts of the condition that run only once.
double cost_per_row(const RestrictInfo* condition, const ir::CostParameters& costs) {
  if (condition->pseudoconstant) return 0;
  double cost = condition->eval_cost.per_tuple;
  for (Node* call : each<Node>(stable_calls_in(as_node(condition->clause), costs)))
    cost -= stable_call_cost(call, costs).value();
  return cost;
}

// What one process saves if it reads the whole of a table in batches rather than by a Seq Scan.
double saving_of_batches(const Path* leaf, const ir::CostParameters& costs) {
  const RelOptInfo* rel = leaf->parent;
  double page_cost = 0;
  if (rel->pages <= static_cast<BlockNumber>(effective_cache_size))
    get_tablespace_page_costs(rel->reltablespace, nullptr, &page_cost);
  double per_row = costs.cpu_tuple * (1 - costs.batch.scan_tuples);
  for (const RestrictInfo* condition : each<RestrictInfo>(rel->baserestrictinfo)) {
    const double cost = cost_per_row(condition, costs);
    per_row += cost - ir::Formulas(costs).in_batches(cost);
  }
  return rel->pages * page_cost * (1 - costs.batch.cached_page_fraction) + rel->tuples * per_row;
}

}  // namespace

Path* sequential_path(PlannedScan& planned, bool partial) {
  std::optional<Path*>& known = planned.sequential_paths[partial];
  if (!known) known = find_sequential_path(planned, partial);
  return *known;
}

const ir::AccessPath* TableAccess::batch_path(const ir::Scan& scan, const ir::Required& required) {
  const auto choice = choice_for(scan, required);
  if (!choice) return nullptr;
  PlannedScan& found = planned(scan, {}, *choice);
  Path* path = sequential_path(found, required.is_partial());
  if (path == nullptr) return nullptr;
  ir::AccessPath priced = price_path(found, path, required, costs_);
  // The leaves' part of the price falls as their own costs do.
  double by_rows = 0;
  double saving = 0;
  for (Path* leaf : each<Path>(leaves_of(path))) {
    const RelOptInfo* rel = leaf->parent;
    if (*choice == nullptr && custom_plan_may_use_partial_index(rel)) return nullptr;
    const bool is_sequential = reads_heap_in_sequence(found.stock->root(), leaf);
    double whole = rel->pages * costs_.seq_page + rel->tuples * costs_.cpu_tuple;
    for (const RestrictInfo* condition : each<RestrictInfo>(rel->baserestrictinfo))
      whole += rel->tuples * cost_per_row(condition, costs_);
    by_rows += is_sequential ? whole : compat::without_disable_cost(leaf->total_cost);
    saving += is_sequential ? std::min(whole, saving_of_batches(leaf, costs_)) : 0;
  }
  ir::Cost& cost = priced.price.expected;
  if (by_rows > 0) cost.total = cost.at(1 - saving / by_rows);
  // The operator itself pays for one scan's set-up.
  cost.total += (list_length(leaves_of(path)) - 1) * costs_.batch.setup_tuples * costs_.cpu_tuple;
  if (prefers_index_search(found) || prefers_index_search(planned_by_implied_conditions(found)))
    priced.price.risk.total += (costs_.risk.displaced_index_factor - 1) * cost.total;
  auto* made = ir::make<ServerPath>(ServerPath{priced, &found, required.is_partial(), std::nullopt});
  return judge(*made, required) ? made : nullptr;
}

}  // namespace pg
