#include "pg/access/tested_conditions.h"

#include "pg/access/lookup_paths.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/heaptoast.h"
#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "optimizer/paths.h"
#include "utils/fmgroids.h"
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

// Adds up the surcharge for one evaluation of an expression, in multiples of cpu_operator.
struct Surcharge {
  Oid table;
  const ir::CostParameters::Scans& costs;
  double& operators;

  bool operator()(Node* node) const {
    if (node == nullptr || (IsA(node, NullTest) && IsA(as<NullTest>(node)->arg, Var))) return false;
    const Oid function = IsA(node, FuncExpr) ? as<FuncExpr>(node)->funcid : InvalidOid;
    if (function == F_CURRENT_SETTING_TEXT || function == F_CURRENT_SETTING_TEXT_BOOL)
      operators += costs.setting_operators;
    if (IsA(node, Var) && !get_typbyval(as<Var>(node)->vartype))
      operators += costs.large_value_byte_operators * large_value_bytes(table, as<Var>(node)->varattno);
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
  const List* tested = tested_conditions(scan);
  double total = 0;
  for (const RestrictInfo* condition : each<RestrictInfo>(tested)) {
    double operators = 0;
    Surcharge{root->simple_rte_array[scan->parent->relid]->relid, costs.scans, operators}(as_node(condition->clause));
    if (operators > 0) total += operators * fraction_reaching(condition, tested);
  }
  return total * rows * costs.cpu_operator;
}

}  // namespace pg
