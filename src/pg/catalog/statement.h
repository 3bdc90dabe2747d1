// The server-side state of planning one statement, which translation, table access and emission share.
#pragma once

#include "pg/catalog/catalog.h"
#include "pg/catalog/constraint_reliance.h"

namespace pg {

// A PlannerGlobal as the stock planner would start with.
PlannerGlobal* make_planner_global(Query* query, int cursor_options, ParamListInfo bound_params);

// The least that the server's planning functions need above them.
PlannerInfo* make_empty_root(PlannerGlobal* glob);

class Statement {
 public:
  explicit Statement(PlannerGlobal* glob) : glob(glob), root(make_empty_root(glob)), catalog(root), build(catalog) {}

  Param* new_param(const ir::Type* type) const {
    return generate_new_exec_param(root, type->id, type->modifier, type->collation);
  }

  // Returns its id.
  int add_subplan(Plan* plan) const;

  // The Params that a subquery sets, if it runs once for the statement. They exist before its plan does, so that a
  // scan can use them as index keys.
  Span<Param*> results_of(ScalarRef subquery);

  // Such a subquery's value in terms of them. `special` supplies the other columns of a row comparison.
  Node* result_expression(ScalarRef subquery, Span<Param*> results, FunctionRef<Node*(ScalarRef)> special) const;
  Vec<Param*> new_results(ScalarRef subquery) const;

  PlannerGlobal* glob;
  PlannerInfo* root;
  ServerCatalog catalog;
  ir::Builder build;
  // The relations in these blocks' own range tables are locked and checked for permissions, whether or not the plan
  // reads them.
  Vec<const Query*> blocks;
  Vec<Reliance> reliances;
  std::optional<Reason> stock_block;  // Set if a query block was handed to the stock planner.
  // Set while translating a query that is only matched, and never planned: a view's definition or a lattice's star.
  // It is another role's, so none of its code may run, nor that of its tables' indexes.
  bool translates_folded = false;

 private:
  ir::HashMap<std::pair<Rel, ir::SubqueryKind>, Span<Param*>> results_;
};

}  // namespace pg
