#include "pg/entry/screen.h"

#include "pg/access/stable_calls.h"
#include "pg/control/settings.h"
#include "pg/debug/experiments.h"
#include "pg/entry/hidden_conditions.h"
#include "pg/entry/key_lookup.h"
#include "pg/support/only_source.h"
#include "pg/support/tree_walk.h"
#include "pg/views/server_views.h"

extern "C" {
#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

struct DistinctAggregateFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    return (IsA(node, Aggref) && as<Aggref>(node)->aggdistinct != NIL) || walk_children(node, *this);
  }
};

bool is_top_n(const Query* query) { return query->limitCount != nullptr && query->sortClause != NIL; }

bool has_complex_clause(const Query* query) {
  return query->hasSubLinks || query->cteList != NIL || query->setOperations != nullptr || query->groupingSets != NIL ||
         query->hasWindowFuncs || query->distinctClause != NIL || query->groupClause != NIL;
}

// Whether the query block has a feature that the optimizer may plan better than the stock planner even for one table.
bool can_gain(const Query* query) {
  const bool may_walk_wrong_index = is_top_n(query) && query->jointree->quals != nullptr;
  return has_complex_clause(query) || may_walk_wrong_index || may_hide_index_condition(query) ||
         (query->hasAggs && DistinctAggregateFinder{}(as_node(query->targetList)));
}

// Whether an enabled materialized view might answer a query on the table. A grouped view counts only if the query
// aggregates too: it cannot answer a query for single rows, such as a lookup by key.
bool may_read_view(Oid table, bool groups) {
  const auto may_answer = [&](const views::EnabledView* view) { return groups || !view->signature.is_grouped; };
  return std::ranges::any_of(enabled_views_over(table), may_answer) && why_views_are_off() == nullptr;
}

// Whether the table is large enough that a quicker scan of it repays our planning. A parent's size is not known.
bool is_large(const RangeTblEntry* table) {
  HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table->relid));
  if (tuple == nullptr) return false;
  const auto* stored = as<FormData_pg_class>(GETSTRUCT(tuple));
  const bool has_many_rows =
      stored->relhassubclass || stored->reltuples >= chosen_cost_parameters().promise.rows_for_batches;
  ReleaseSysCache(tuple);
  return has_many_rows;
}

// Whether we might do better than test the scan's conditions on each row: by searching an index for the values of a
// policy's subquery, or by making an expensive stable call only once.
bool has_expensive_condition(const Query* query, const RangeTblEntry* table) {
  Node* conditions = as_node(list_make2(table->securityQuals, query->jointree->quals));
  return checkExprHasSubLink(as_node(table->securityQuals)) ||
         stable_calls_in(conditions, chosen_cost_parameters()) != NIL;
}

bool scan_can_gain(const Query* query, const RangeTblEntry* table, bool groups) {
  if (may_read_view(table->relid, groups)) return true;
  const bool suits_batches = (groups || is_top_n(query)) && uses_batches();
  return (suits_batches || (has_expensive_condition(query, table) && !reads_one_row(query))) && is_large(table);
}

// Whether the query is too simple to gain from the optimizer. That is mainly a read of one table: the stock planner
// plans that scan for us anyway, and no rule improves on a full sort above it.
bool is_simple(const Query* query) {
  if (query->commandType == CMD_MERGE) return false;  // Its FROM has only one side of its join.
  if (is_trivial(query) && !may_read_view(nth<RangeTblEntry>(query->rtable, 0)->relid, /*groups=*/false)) return true;
  bool groups = false;
  while (!can_gain(query)) {
    groups |= query->hasAggs;
    if (query->jointree->fromlist == NIL) return true;
    const RangeTblEntry* source = only_source(query);
    if (source == nullptr) return is_join_from_one_row(query);
    if (source->rtekind != RTE_SUBQUERY)
      return source->rtekind != RTE_RELATION || !scan_can_gain(query, source, groups);
    // A top-N query over a view can gain: the stock planner computes the view's expressions for every row before
    // sorting.
    if (is_top_n(query)) return false;
    query = source->subquery;
  }
  return false;
}

struct SubqueryFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return as<Query>(node)->hasSubLinks || walk_query(as<Query>(node), *this);
    return walk_children(node, *this);
  }
};

// Whether the statement is a cursor that WHERE CURRENT OF or FETCH BACKWARD may be used on. The first needs a single
// scan at the top of the plan, and on such a plan the second works without SCROLL. Turning a subquery into a join would
// break both.
bool may_be_updated_through(const Query* query, int cursor_options) {
  return (cursor_options & CURSOR_OPT_FAST_PLAN) != 0 && query->rowMarks == NIL && may_end_in_plain_scan(query);
}

}  // namespace

bool is_trivial(const Query* query) {
  if (list_length(query->rtable) != 1 || query->hasAggs || query->limitCount != nullptr || query->sortClause != NIL ||
      has_complex_clause(query))
    return false;
  const auto* table = nth<RangeTblEntry>(query->rtable, 0);
  if (table->rtekind != RTE_RELATION || table->securityQuals != NIL) return false;
  const auto* test = as<OpExpr>(query->jointree->quals);
  return test == nullptr || (IsA(test, OpExpr) && list_length(test->args) == 2 && IsA(linitial(test->args), Var) &&
                             IsA(lsecond(test->args), Const));
}

bool may_end_in_plain_scan(const Query* query) {
  check_stack_depth();
  if (query->hasAggs || query->groupClause != NIL || query->distinctClause != NIL || query->hasWindowFuncs)
    return false;
  if (query->setOperations != nullptr) {
    const auto* operation = as<SetOperationStmt>(query->setOperations);
    return operation->op == SETOP_UNION && operation->all;
  }
  const RangeTblEntry* source = only_source(query);
  if (source == nullptr) return false;
  if (source->rtekind == RTE_SUBQUERY) return may_end_in_plain_scan(source->subquery);
  return source->rtekind == RTE_RELATION || source->rtekind == RTE_CTE;
}

std::optional<Reason> screen(const Query* query, int cursor_options, bool bypass) {
  if (bypass && is_simple(query)) return Reason::simple_statement;
  if (may_be_updated_through(query, cursor_options) && SubqueryFinder{}(as_node(query)))
    return Reason::updatable_cursor;
  return std::nullopt;
}

}  // namespace pg
