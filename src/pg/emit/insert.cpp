#include "pg/emit/insert.h"

#include "pg/access/stock_plan.h"
#include "pg/support/only_source.h"

extern "C" {
#include "optimizer/prep.h"
}

namespace pg {

bool is_plain_insert_select(const Query* query) {
  if (query->commandType != CMD_INSERT || query->onConflict != nullptr || query->returningList != NIL) return false;
  const RangeTblEntry* source = only_source(query);
  return source != nullptr && source->rtekind == RTE_SUBQUERY;
}

Query* rows_to_insert(Statement& statement, const Query* insert) {
  PlannerInfo* root = make_empty_root(statement.glob);
  Query* select = root->parse = flat_copy(insert);
  preprocess_targetlist(root);
  select->targetList = root->processed_tlist;
  select->commandType = CMD_SELECT;
  select->resultRelation = 0;
  select->withCheckOptions = NIL;
  return select;
}

// Returns a ModifyTable node over `rows`. The stock planner plans the same INSERT with an empty source, which takes
// care of check options, policies and foreign tables. Its input is then replaced.
Plan* make_insert_node(Statement& statement, const Query* insert, Plan* rows) {
  Query* stub = flat_copy(insert);
  RangeTblEntry* nothing = makeNode(RangeTblEntry);
  nothing->rtekind = RTE_RESULT;
  nothing->eref = makeAlias("source", NIL);
  stub->rtable = list_copy(insert->rtable);
  lfirst(list_nth_cell(stub->rtable, nth<RangeTblRef>(insert->jointree->fromlist, 0)->rtindex - 1)) = nothing;
  // Drop the WHERE that a conditional rewrite rule adds. It reads the source, and `rows` already applies it.
  stub->jointree = makeFromExpr(insert->jointree->fromlist, nullptr);
  stub->targetList = NIL;
  stub->cteList = NIL;

  StockPlan planned(statement, deep_copy(stub), {}, 0);
  Plan* node = planned.finish(planned.final_rel()->cheapest_total_path);
  node->lefttree = rows;
  node->startup_cost = rows->startup_cost;
  node->total_cost = rows->total_cost;
  return node;
}

}  // namespace pg
