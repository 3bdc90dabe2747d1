// Version differences in the Query tree and in the functions that work on it. SQL/JSON nodes are in json_nodes.h.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "parser/parse_relation.h"
}

namespace pg::compat {

// Since 18, the parser lists a query's grouping expressions in a range-table entry of kind RTE_GROUP, and replaces
// each use of one above the grouping with a Var of that entry. Earlier versions repeat the expression.
constexpr bool has_group_entries = PG_VERSION_NUM >= 180000;

// Whether the entry is of kind RTE_GROUP. Always false before 18.
inline bool is_group_entry([[maybe_unused]] const RangeTblEntry* entry) {
#if PG_VERSION_NUM >= 180000
  return entry->rtekind == RTE_GROUP;
#else
  return false;
#endif
}

// Returns the grouping expressions of an RTE_GROUP entry, and NIL for any other entry.
inline List* group_expressions([[maybe_unused]] const RangeTblEntry* entry) {
#if PG_VERSION_NUM >= 180000
  return entry->groupexprs;
#else
  return NIL;
#endif
}

// Returns a Var for each column of the entry at range-table position `index`, without the dropped ones. expandRTE
// has an argument for RETURNING OLD and NEW since 18.
inline List* column_vars(RangeTblEntry* entry, int index) {
  List* vars = NIL;
#if PG_VERSION_NUM >= 180000
  expandRTE(entry, index, 0, VAR_RETURNING_DEFAULT, -1, false, nullptr, &vars);
#else
  expandRTE(entry, index, 0, -1, false, nullptr, &vars);
#endif
  return vars;
}

// Replaces the Vars of the query's joins in `node` with expressions over the joins' inputs. The server's function
// takes an optional PlannerInfo since 16.
inline Node* flatten_join_aliases(Query* query, Node* node) {
#if PG_VERSION_NUM >= 160000
  return flatten_join_alias_vars(nullptr, query, node);
#else
  return flatten_join_alias_vars(query, node);
#endif
}

// Sets the operator of a row comparison from its B-tree strategy number. 18 renamed the field and its type.
inline void set_row_comparison(RowCompareExpr* comparison, int strategy) {
#if PG_VERSION_NUM >= 180000
  comparison->cmptype = static_cast<CompareType>(strategy);
#else
  comparison->rctype = static_cast<RowCompareType>(strategy);
#endif
}

// Records the direction of a sort clause. Before 18, the sort operator alone implies the direction.
inline void set_sort_direction([[maybe_unused]] SortGroupClause* clause, [[maybe_unused]] bool descending) {
#if PG_VERSION_NUM >= 180000
  clause->reverse_sort = descending;
#endif
}

}  // namespace pg::compat
