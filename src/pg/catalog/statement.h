// The server-side state of planning one statement, shared by translation, table access and emission.
#pragma once

#include "pg/catalog/catalog.h"
#include "pg/catalog/constraint_reliance.h"

namespace pg {

// Returns a PlannerGlobal initialised as standard_planner would, including whether the plan may be parallel.
PlannerGlobal* make_planner_global(Query* query, int cursor_options, ParamListInfo bound_params);

// Returns a minimal PlannerInfo for an empty SELECT, to pass to the server's planning functions that need a root or a
// parent.
PlannerInfo* make_empty_root(PlannerGlobal* glob);

class Statement {
 public:
  explicit Statement(PlannerGlobal* glob) : glob(glob), root(make_empty_root(glob)), catalog(root), build(catalog) {}

  Param* new_param(const ir::Type* type) const {
    return generate_new_exec_param(root, type->id, type->modifier, type->collation);
  }

  // Adds a plan to the statement's list of subplans, and returns its `plan_id`.
  int add_subplan(Plan* plan) const;

  // Returns the Params that hold the result of a subquery that runs once per statement (an initplan). They are created
  // on first use, before the subquery has a plan, so that a scan can use them as index keys.
  Span<Param*> results_of(ScalarRef subquery);

  // Returns the expression for a subquery's value in terms of its result Params. For a row comparison, `special`
  // supplies the nodes for the columns on the other side.
  Node* result_expression(ScalarRef subquery, Span<Param*> results, FunctionRef<Node*(ScalarRef)> special) const;
  // Creates a fresh set of result Params for a subquery: one for its value, or one per column for a row comparison.
  Vec<Param*> new_results(ScalarRef subquery) const;

  PlannerGlobal* glob;
  PlannerInfo* root;
  ServerCatalog catalog;
  ir::Builder build;
  // The query blocks whose relations are locked and checked for permissions, whether or not the plan reads them. See
  // translate/checked_blocks.h.
  Vec<const Query*> blocks;
  Vec<Reliance> reliances;
  ir::HashMap<std::string_view, int> mentions;  // How many tables have each alias.
  Vec<const RangeTblEntry*> restricted_tables;  // One entry for each `Table::visibility`.
  Vec<const Plan*> async_scans;       // The finished foreign scans that an Append above them may run asynchronously.
  std::optional<Reason> stock_block;  // Why a query block was handed to the stock planner, if one was.
  bool writes = false;  // It is an INSERT, UPDATE, DELETE or MERGE, and so must get no stale rows from a view.
  // Set while translating a query that is already constant-folded and will be matched but never planned: a view's
  // definition or a lattice's star. The query belongs to another role, so no function in it or in its tables' indexes
  // may be run.
  bool translates_folded = false;

 private:
  ir::HashMap<std::pair<Rel, ir::SubqueryKind>, Span<Param*>> results_;
};

}  // namespace pg
