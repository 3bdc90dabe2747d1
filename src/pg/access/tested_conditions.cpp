#include "pg/access/tested_conditions.h"

#include "pg/access/lookup_paths.h"
#include "pg/access/stable_calls.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/heaptoast.h"
#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "optimizer/paths.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Whether the index scan, or the tree of bitmaps, returns only rows that pass the condition.
bool is_served_by(RestrictInfo* condition, Path* index) {
  if (IsA(index, BitmapAndPath)) {
    for (Path* part : each<Path>(as<BitmapAndPath>(index)->bitmapquals)) {
      if (is_served_by(condition, part)) return true;
    }
  }
  return IsA(index, IndexPath) && (!list_member_ptr(as<IndexPath>(index)->indexinfo->indrestrictinfo, condition) ||
                                   is_redundant_with_indexclauses(condition, as<IndexPath>(index)->indexclauses));
}

// The RestrictInfos that the scan of one table or partition tests on each row that it reads.
List* tested_conditions(Path* scan) {
  Path* index = IsA(scan, BitmapHeapPath) ? as<BitmapHeapPath>(scan)->bitmapqual : scan;
  List* tested = NIL;
  for (RestrictInfo* condition : each<RestrictInfo>(scan->parent->baserestrictinfo)) {
    if (!condition->pseudoconstant && !is_served_by(condition, index)) tested = lappend(tested, condition);
  }
  return tested;
}

// A lower bound on the size of a column's values if they are all large, and otherwise zero. The stored width is that
// after compression. But ANALYZE keeps no value of over a kilobyte, and counts each such value as distinct.
double large_value_bytes(Oid table, AttrNumber column) {
  HeapTuple tuple = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(table), Int16GetDatum(column), BoolGetDatum(false));
  if (tuple == nullptr) return 0;
  const auto* stored = as<FormData_pg_statistic>(GETSTRUCT(tuple));
  const bool are_large = stored->stakind1 == 0 && stored->stadistinct < 0;
  const double bytes = std::max<double>(stored->stawidth, TOAST_TUPLE_THRESHOLD) * (1 - stored->stanullfrac);
  ReleaseSysCache(tuple);
  return are_large ? bytes : 0;
}

// What an EXISTS costs for each row beyond the server's figure, which is that of running it for each row. The finished
// plan hashes it if that is cheaper.
double surcharge_of_alternatives(const AlternativeSubPlan* choice, double rows) {
  const auto per_row = [&](const SubPlan* plan) { return plan->startup_cost / rows + plan->per_call_cost; };
  const auto* first = nth<SubPlan>(choice->subplans, 0);
  return std::min(per_row(first), per_row(nth<SubPlan>(choice->subplans, 1))) - per_row(first);
}

// Adds up the surcharge for one evaluation of an expression, in multiples of cpu_operator. It is negative for a part
// that runs less often than the server assumes.
struct Surcharge {
  Oid table;
  double rows;
  const ir::CostParameters& costs;
  double& operators;

  bool operator()(Node* node) const {
    if (node == nullptr || (IsA(node, NullTest) && IsA(as<NullTest>(node)->arg, Var))) return false;
    if (const auto cost = stable_call_cost(node, costs)) {
      operators -= *cost / costs.cpu_operator;
      return false;
    }
    if (IsA(node, AlternativeSubPlan) || (IsA(node, SubPlan) && as<SubPlan>(node)->useHashTable))
      operators += costs.executor.hashed_subplan_operators;
    if (IsA(node, AlternativeSubPlan)) {
      operators += surcharge_of_alternatives(as<AlternativeSubPlan>(node), rows) / costs.cpu_operator;
      return false;
    }
    if (IsA(node, Var) && !get_typbyval(as<Var>(node)->vartype))
      operators += costs.scans.large_value_byte_operators * large_value_bytes(table, as<Var>(node)->varattno);
    return walk_children(node, *this);
  }
};

// The fraction of the rows that reach the condition. The executor tests the cheapest first, and equal ones as written.
double fraction_reaching(const RestrictInfo* condition, const List* tested) {
  double fraction = 1;
  bool is_earlier = true;
  for (const RestrictInfo* other : each<RestrictInfo>(tested)) {
    is_earlier &= other != condition;
    const double extra = other->eval_cost.per_tuple - condition->eval_cost.per_tuple;
    if ((extra < 0 || (extra == 0 && is_earlier)) && other->norm_selec >= 0)
      fraction *= std::min(1.0, other->norm_selec);
  }
  return fraction;
}

}  // namespace

bool tests_rows(Path* path) {
  path = without_projection(path);
  if (!IsA(path, AppendPath) && !IsA(path, MergeAppendPath)) return tested_conditions(path) != NIL;
  for (Path* child :
       each<Path>(IsA(path, AppendPath) ? as<AppendPath>(path)->subpaths : as<MergeAppendPath>(path)->subpaths)) {
    if (tests_rows(child)) return true;
  }
  return false;
}

double condition_surcharge(PlannerInfo* root, Path* scan, double rows, const ir::CostParameters& costs) {
  if (costs.cpu_operator == 0) return 0;
  const List* tested = tested_conditions(scan);
  double total = 0;
  for (const RestrictInfo* condition : each<RestrictInfo>(tested)) {
    double operators = 0;
    Surcharge{root->simple_rte_array[scan->parent->relid]->relid, std::max(1.0, rows), costs,
              operators}(as_node(condition->clause));
    total += operators > 0 ? operators * fraction_reaching(condition, tested) : operators;
  }
  return total * rows * costs.cpu_operator;
}

}  // namespace pg
