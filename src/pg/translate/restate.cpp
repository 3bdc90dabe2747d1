// Scope::restate_query (scope.h): adjusts a query block before translation, where translating it clause by clause would
// not give the stock planner's behaviour. Each change is made on a copy of the Query.
#include "pg/compat/query_tree.h"
#include "pg/translate/scope.h"

namespace pg {
namespace {

// Whether the query returns a row exactly when its FROM and WHERE produce one and its LIMIT lets that row through.
bool has_rows_of_its_source(const Query* query) {
  return query->setOperations == nullptr && !query->hasAggs && query->groupingSets == NIL &&
         query->havingQual == nullptr && !query->hasWindowFuncs && !query->hasTargetSRFs &&
         query->limitOffset == nullptr && query->limitOption != LIMIT_OPTION_WITH_TIES;
}

// Returns a copy of the query without its select list, grouping and ordering, which do not affect EXISTS. As in the
// stock planner, `EXISTS (SELECT FROM t GROUP BY 1 / x)` then performs no division.
Query* without_select_list(const Query* query) {
  Query* copy = flat_copy(query);
  copy->targetList = copy->groupClause = copy->distinctClause = copy->sortClause = copy->windowClause = NIL;
  copy->hasDistinctOn = false;
  return copy;
}

// Returns a copy of the query in which the select list and HAVING refer to the inputs of joins instead of their merged
// columns. In `SELECT id FROM a FULL JOIN b USING (id) GROUP BY ROLLUP (a.id, b.id)`, id must be computed from the keys
// after the rollup has set them to null. Since 18 the parser does this itself.
Query* with_join_columns_spelled_out(const Query* query) {
  Query* copy = flat_copy(query);
  copy->targetList = as<List>(compat::flatten_join_aliases(copy, as_node(query->targetList)));
  copy->havingQual = compat::flatten_join_aliases(copy, query->havingQual);
  return copy;
}

}  // namespace

void Scope::restate_query(bool existence) {
  if (existence && has_rows_of_its_source(query_)) query_ = without_select_list(query_);
  if (!compat::has_group_entries && query_->groupingSets != NIL) query_ = with_join_columns_spelled_out(query_);
}

}  // namespace pg
