#include "pg/entry/cheap_plan.h"

#include "pg/compat/query_tree.h"
#include "pg/debug/experiments.h"
#include "pg/support/in_list.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "optimizer/plancat.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Whether the attribute is the first key of an index of the table. An index on expressions may be on any attribute.
bool leads_an_index(Oid table, AttrNumber attribute) {
  Relation relation = table_open(table, NoLock);
  const List* indexes = RelationGetIndexList(relation);
  table_close(relation, NoLock);
  bool leads = false;
  for (int i = 0; !leads && i < list_length(indexes); ++i) {
    HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(list_nth_oid(indexes, i)));
    if (tuple == nullptr) continue;
    const AttrNumber first = as<FormData_pg_index>(GETSTRUCT(tuple))->indkey.values[0];
    leads = first == attribute || first == 0;
    ReleaseSysCache(tuple);
  }
  return leads;
}

// Whether column `var` of a query block comes unchanged from a table column that leads an index.
bool is_indexed(const Query* query, const Var* var) {
  check_stack_depth();
  const RangeTblEntry* entry = rt_fetch(var->varno, query->rtable);
  if (entry->rtekind == RTE_RELATION) return leads_an_index(entry->relid, var->varattno);
  const TargetEntry* output =
      entry->rtekind == RTE_SUBQUERY ? get_tle_by_resno(entry->subquery->targetList, var->varattno) : nullptr;
  if (output == nullptr || !IsA(output->expr, Var) || as<Var>(output->expr)->varlevelsup != 0) return false;
  const auto* inner = as<Var>(output->expr);
  const RangeTblEntry* source = rt_fetch(inner->varno, entry->subquery->rtable);
  if (compat::is_group_entry(source)) inner = nth<Var>(compat::group_expressions(source), inner->varattno - 1);
  return IsA(inner, Var) && inner->varlevelsup == 0 && is_indexed(entry->subquery, inner);
}

// Finds an operator that compares an indexed column with a value.
struct IndexConditionFinder {
  const Query* query;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query))
      return walk_query(as<Query>(node), IndexConditionFinder{as<Query>(node)}, QTW_IGNORE_JOINALIASES);
    const List* operands = IsA(node, OpExpr)              ? as<OpExpr>(node)->args
                           : IsA(node, ScalarArrayOpExpr) ? as<ScalarArrayOpExpr>(node)->args
                                                          : NIL;
    for (int side = 0; side < 2 && list_length(operands) == 2 && exprType(node) == BOOLOID; ++side) {
      const auto* var = as<Var>(strip_implicit_coercions(nth<Node>(operands, side)));
      if (IsA(var, Var) && var->varlevelsup == 0 && !contain_var_clause(nth<Node>(operands, 1 - side)) &&
          is_indexed(query, var))
        return true;
    }
    return walk_children(node, *this);
  }
};

// Finds the table `table` with a row-security policy.
struct PolicyFinder {
  Oid table;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return walk_query(as<Query>(node), *this, QTW_EXAMINE_RTES_BEFORE | QTW_IGNORE_JOINALIASES);
    if (!IsA(node, RangeTblEntry)) return walk_children(node, *this);
    return as<RangeTblEntry>(node)->relid == table && as<RangeTblEntry>(node)->securityQuals != NIL;
  }
};

// The bypass's allowance for the IN lists and the ORs that the plan's scans test or search for.
double allowance_for_lists(const Plan* plan, const ir::CostParameters::Effort& effort) {
  if (plan == nullptr) return 0;
  check_stack_depth();
  const List* keys = IsA(plan, IndexScan)         ? as<IndexScan>(plan)->indexqual
                     : IsA(plan, IndexOnlyScan)   ? as<IndexOnlyScan>(plan)->indexqual
                     : IsA(plan, BitmapIndexScan) ? as<BitmapIndexScan>(plan)->indexqual
                                                  : NIL;
  double allowance = allowance_for_lists(plan->lefttree, effort) + allowance_for_lists(plan->righttree, effort);
  for (const Node* condition : each<Node>(list_concat_copy(keys, plan->qual))) {
    allowance += is_orclause(condition) ? effort.bypass_cost_per_arm * list_length(as<BoolExpr>(condition)->args)
                                        : effort.bypass_cost_per_listed_value * listed_constants(condition);
  }
  return allowance;
}

// Whether the plan is sure to return at most one row: a grouping without keys, or a look-up of a whole unique key.
bool has_one_row(const Plan* plan) {
  if (IsA(plan, Agg)) return as<Agg>(plan)->numCols == 0 && as<Agg>(plan)->groupingSets == NIL;
  if (!IsA(plan, IndexScan) || plan->plan_rows > 1) return false;
  HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(as<IndexScan>(plan)->indexid));
  if (tuple == nullptr) return false;
  const auto* index = as<FormData_pg_index>(GETSTRUCT(tuple));
  int unbound = index->indisunique ? index->indnkeyatts : -1;
  ReleaseSysCache(tuple);
  for (const OpExpr* key : each<OpExpr>(as<IndexScan>(plan)->indexqual))
    unbound -= IsA(key, OpExpr) && get_oprrest(key->opno) == F_EQSEL ? 1 : 0;
  return unbound == 0;
}

bool is_index_scan(const Plan* plan) { return IsA(plan, IndexScan) || IsA(plan, IndexOnlyScan); }

// Whether the scan's filter only repeats the predicate of its partial index, as it does for the recheck of a lock.
bool filters_by_index_predicate(const IndexScan* scan) {
  Relation index = index_open(scan->indexid, NoLock);
  List* predicate = RelationGetIndexPredicate(index);
  index_close(index, NoLock);
  ChangeVarNodes(as_node(predicate), 1, static_cast<int>(scan->scan.scanrelid), 0);
  return predicate != NIL && predicate_implied_by(scan->scan.plan.qual, predicate, false);
}

// The factor by which a plan's rows are underestimated if the conditions that it combines by a BitmapAnd imply one
// another, as a tenant's and one of its projects' do. A condition on a parameter has the estimate for an average value,
// and may well match more.
double understatement(const Plan* plan) {
  if (plan == nullptr || IsA(plan, Limit) || IsA(plan, Agg)) return 1;
  if (!IsA(plan, BitmapAnd)) return std::max(understatement(plan->lefttree), understatement(plan->righttree));
  double fewest = INFINITY;
  for (const Plan* part : each<Plan>(as<BitmapAnd>(plan)->bitmapplans)) {
    const double skew = bms_is_empty(part->allParam) ? 1 : chosen_cost_parameters().risk.loop_rows_factor;
    fewest = std::min(fewest, skew * part->plan_rows);
  }
  return std::max(1.0, fewest / plan->plan_rows);
}

// Whether the loop's inner side reads only rows that it finds by the outer row. A loop that also tests an equality of
// the two may search by no more than their tenant.
bool is_bounded_by_outer_row(const NestLoop* loop) {
  const auto equates_rows = [](const List* conditions, bool is_join) {
    for (const OpExpr* test : each<OpExpr>(conditions)) {
      if (IsA(test, OpExpr) && get_oprrest(test->opno) == F_EQSEL &&
          (is_join || pull_paramids(as<Expr>(test)) != nullptr))
        return true;
    }
    return false;
  };
  const Plan* inner = loop->join.plan.righttree;
  return loop->nestParams != NIL && (inner->plan_rows > 1 || has_one_row(inner) ||
                                     !(equates_rows(loop->join.joinqual, true) || equates_rows(inner->qual, false)));
}

// Whether the plan reads an index from its start up to a value, and has another condition. The range that holds a value
// is then the last row that it reads, but the server expects a semi or anti join to find a match at once.
bool may_find_match_last(const Plan* plan) {
  if (!is_index_scan(plan)) return false;
  const List* keys = IsA(plan, IndexScan) ? as<IndexScan>(plan)->indexqual : as<IndexOnlyScan>(plan)->indexqual;
  for (const OpExpr* key : each<OpExpr>(keys)) {
    const Oid estimator = IsA(key, OpExpr) ? get_oprrest(key->opno) : InvalidOid;
    if (estimator == F_EQSEL) continue;
    if (estimator != F_SCALARLTSEL && estimator != F_SCALARLESEL) return false;
    for (const OpExpr* other : each<OpExpr>(keys)) {
      if (other != key && IsA(other, OpExpr) && equal(linitial(other->args), linitial(key->args))) return false;
    }
    return plan->qual != NIL || key != llast(keys);
  }
  return false;
}

// Adds up what a stock plan would cost beyond its estimate if its guesses failed.
class Risk {
 public:
  Risk(const PlannedStmt* statement, Query* query) : statement_(statement), query_(query) {}

  // For `runs` runs of the plan. Infinite if there is no telling.
  double of(const Plan* plan, double runs) const {
    if (plan == nullptr) return 0;
    check_stack_depth();
    switch (nodeTag(plan)) {
      case T_RecursiveUnion:
      case T_ForeignScan:
      case T_CustomScan: return INFINITY;
      case T_Append: return of_all(as<Append>(plan)->appendplans, runs);
      case T_MergeAppend: return of_all(as<MergeAppend>(plan)->mergeplans, runs);
      case T_SubqueryScan: return of(as<SubqueryScan>(plan)->subplan, runs);
      case T_Material: return of(plan->lefttree, std::min(runs, 1.0));
      case T_Limit: {
        const double unread = may_drop_rows(plan->lefttree) ? plan->lefttree->total_cost - plan->total_cost : 0;
        return runs * unread + of(plan->lefttree, runs * plan->plan_rows / plan->lefttree->plan_rows);
      }
      case T_NestLoop: {
        // Without an index, each further outer row reads the whole inner side.
        const double loops = runs * plan->lefttree->plan_rows;
        double further = 0;
        if (!is_bounded_by_outer_row(as<NestLoop>(plan)) && !has_one_row(plan->lefttree)) {
          further = (chosen_cost_parameters().risk.loop_rows_factor - 1) * loops;
          if (!has_one_row(plan->righttree)) further = std::max(further, runs * unanalyzed_rows(plan->lefttree));
        }
        further += loops * (understatement(plan->lefttree) - 1);
        if (understatement(plan->righttree) > 1)
          further = std::max(further, (chosen_cost_parameters().risk.loop_rows_factor - 1) * loops);
        const JoinType kind = as<Join>(plan)->jointype;
        if ((kind == JOIN_SEMI || kind == JOIN_ANTI) && may_find_match_last(plan->righttree)) further += loops;
        return further * plan->righttree->total_cost + of(plan->lefttree, runs) + of(plan->righttree, loops);
      }
      default: return of(plan->lefttree, runs) + of(plan->righttree, runs);
    }
  }

  double of_all(const List* plans, double runs) const {
    double risk = 0;
    for (const Plan* plan : each<Plan>(plans)) risk += of(plan, runs);
    return risk;
  }

 private:
  // The rows that were added to the tables of a plan since their statistics were taken, if it is estimated at one row.
  // That is the estimate for a value that the statistics do not have, such as a new tenant, who may own them all.
  double unanalyzed_rows(const Plan* plan) const {
    if (plan == nullptr || plan->plan_rows > 1 || has_one_row(plan)) return 0;
    if (!is_index_scan(plan) && !IsA(plan, SeqScan) && !IsA(plan, BitmapHeapScan))
      return std::max(unanalyzed_rows(plan->lefttree), unanalyzed_rows(plan->righttree));
    Relation table = table_open(rt_fetch(as<Scan>(plan)->scanrelid, statement_->rtable)->relid, NoLock);
    BlockNumber pages = 0;
    double rows = 0;
    double unused = 0;
    estimate_rel_size(table, nullptr, &pages, &rows, &unused);
    const double analyzed = table->rd_rel->reltuples;
    table_close(table, NoLock);
    return analyzed < 0 ? 0 : rows - analyzed;
  }

  // Whether the plan may have to read any number of rows to return a few. A table's policy does not count, as it passes
  // the rows that are found by the keys of visible ones.
  bool may_drop_rows(const Plan* plan) const {
    check_stack_depth();
    const auto any_drops = [&](const List* plans) {
      for (const Plan* arm : each<Plan>(plans)) {
        if (may_drop_rows(arm)) return true;
      }
      return false;
    };
    switch (nodeTag(plan)) {
      case T_Sort:
      case T_Hash: return false;
      case T_IndexScan: return plan->qual != NIL && !filters_by_index_predicate(as<IndexScan>(plan));
      case T_Append: return any_drops(as<Append>(plan)->appendplans);
      case T_MergeAppend: return any_drops(as<MergeAppend>(plan)->mergeplans);
      case T_SubqueryScan: return plan->qual != NIL || may_drop_rows(as<SubqueryScan>(plan)->subplan);
      case T_NestLoop:
      case T_MergeJoin:
      case T_HashJoin: {
        const auto* join = as<Join>(plan);
        const bool keeps_rows =
            join->jointype == JOIN_LEFT || (join->jointype == JOIN_INNER && IsA(plan, NestLoop) && join->inner_unique &&
                                            join->joinqual == NIL && finds_its_row(plan->righttree));
        return !keeps_rows || plan->qual != NIL || may_drop_rows(plan->lefttree);
      }
      default: return plan->qual != NIL || (plan->lefttree != nullptr && may_drop_rows(plan->lefttree));
    }
  }

  // Whether a look-up by a key has no filter but, perhaps, a policy.
  bool finds_its_row(const Plan* plan) const {
    while (IsA(plan, Memoize) || (IsA(plan, Result) && plan->lefttree != nullptr)) plan = plan->lefttree;
    if (!is_index_scan(plan) || list_length(plan->qual) > 1) return false;
    return plan->qual == NIL ||
           PolicyFinder{rt_fetch(as<Scan>(plan)->scanrelid, statement_->rtable)->relid}(as_node(query_));
  }

  const PlannedStmt* statement_;
  Query* query_;
};

}  // namespace

bool may_have_cheap_plan(Query* query) {
  const bool reads_a_page = query->limitCount != nullptr && !query->hasAggs && query->groupClause == NIL &&
                            !query->hasWindowFuncs && query->setOperations == nullptr && query->cteList == NIL;
  // Most writes change a few rows that a parameter or a VALUES list names.
  return reads_a_page || query->commandType != CMD_SELECT || IndexConditionFinder{query}(as_node(query));
}

bool is_cheap(const PlannedStmt* statement, Query* query) {
  double tables = 0;
  for (const RangeTblEntry* entry : each<RangeTblEntry>(statement->rtable))
    tables += entry->rtekind == RTE_RELATION ? 1 : 0;
  const Plan* top = statement->planTree;
  const ir::CostParameters::Effort& effort = chosen_cost_parameters().effort;
  // Our search has the server plan each scan several times, and so estimate each value of a list again.
  const double allowance = tables * effort.bypass_cost_per_table + allowance_for_lists(top, effort) - top->total_cost;
  const Risk risk(statement, query);
  return allowance >= 0 && risk.of(top, 1) + risk.of_all(statement->subplans, top->plan_rows) <= allowance;
}

}  // namespace pg
