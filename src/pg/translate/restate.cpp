// Restates a block where translating it clause by clause would not give it the stock planner's meaning. Each change is
// made on a copy.
#include "pg/compat/query_tree.h"
#include "pg/translate/scope.h"

namespace pg {
namespace {

// Whether it has a row just if its FROM and WHERE leave one, and its LIMIT lets that through.
bool has_rows_of_its_source(const Query* query) {
  return query->setOperations == nullptr && !query->hasAggs && query->groupingSets == NIL &&
         query->havingQual == nullptr && !query->hasWindowFuncs && !query->hasTargetSRFs &&
         query->limitOffset == nullptr && query->limitOption != LIMIT_OPTION_WITH_TIES;
}

// `EXISTS (SELECT FROM t GROUP BY 1 / x)` divides nothing.
Query* without_select_list(const Query* query) {
  Query* copy = flat_copy(query);
  copy->targetList = copy->groupClause = copy->distinctClause = copy->sortClause = copy->windowClause = NIL;
  copy->hasDistinctOn = false;
  return copy;
}

// In `SELECT id FROM a FULL JOIN b USING (id) GROUP BY ROLLUP (a.id, b.id)`, id must be made from the keys that the
// rollup has set to null. From 18 the parser sees to that.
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
