#include "pg/catalog/statement.h"

#include "pg/compat/planner.h"

extern "C" {
#include "access/parallel.h"
#include "catalog/pg_proc.h"
}

namespace pg {

PlannerGlobal* make_planner_global(Query* query, int cursor_options, ParamListInfo bound_params) {
  PlannerGlobal* glob = makeNode(PlannerGlobal);
  glob->boundParams = bound_params;
  const bool may_be_parallel = (cursor_options & CURSOR_OPT_PARALLEL_OK) != 0 && IsUnderPostmaster &&
                               query->commandType == CMD_SELECT && !query->hasModifyingCTE &&
                               max_parallel_workers_per_gather > 0 && !IsParallelWorker();
  glob->maxParallelHazard = may_be_parallel ? max_parallel_hazard(query) : PROPARALLEL_UNSAFE;
  glob->parallelModeOK = glob->maxParallelHazard != PROPARALLEL_UNSAFE;
  return glob;
}

PlannerInfo* make_empty_root(PlannerGlobal* glob) {
  PlannerInfo* root = makeNode(PlannerInfo);
  root->parse = makeNode(Query);
  root->parse->commandType = CMD_SELECT;
  root->glob = glob;
  root->query_level = 1;
  root->planner_cxt = CurrentMemoryContext;
  root->wt_param_id = -1;
  return root;
}

int Statement::add_subplan(Plan* plan) const {
  compat::append_subplan(glob, plan, root);
  return list_length(glob->subplans);
}

Vec<Param*> Statement::new_results(ScalarRef subquery) const {
  if (subquery->args.empty()) return {new_param(subquery->type)};
  Vec<Param*> params;
  for (const ColumnId column : subquery->subquery->as<ir::Output>().columns)
    params.push_back(new_param(&build.type(column)));
  return params;
}

Span<Param*> Statement::results_of(ScalarRef subquery) {
  Span<Param*>& results = results_[{subquery->subquery, subquery->subquery_kind}];
  if (results.empty()) results = ir::keep(new_results(subquery));
  return results;
}

Node* Statement::result_expression(ScalarRef subquery, Span<Param*> results,
                                   FunctionRef<Node*(ScalarRef)> special) const {
  if (subquery->args.empty()) return as_node(flat_copy(results[0]));
  const Vec<ColumnId>& outputs = subquery->subquery->as<ir::Output>().columns;
  return ServerCatalog::to_node(subquery->args[0], [&](ScalarRef leaf) {
    const std::size_t position = leaf->is(ScalarKind::column) ? ir::index_of(outputs, leaf->column) : outputs.size();
    return position < outputs.size() ? as_node(flat_copy(results[position])) : special(leaf);
  });
}

}  // namespace pg
