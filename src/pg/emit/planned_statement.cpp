#include "pg/emit/planned_statement.h"

#include "pg/compat/permissions.h"
#include "pg/compat/plan_nodes.h"

extern "C" {
#include "jit/jit.h"
#include "optimizer/pathnode.h"
}

namespace pg {
namespace {

int jit_flags(Cost cost) {
  const auto exceeds = [&](double threshold) { return threshold >= 0 && cost > threshold; };
  if (!jit_enabled || !exceeds(jit_above_cost)) return PGJIT_NONE;
  return PGJIT_PERFORM | (exceeds(jit_optimize_above_cost) ? PGJIT_OPT3 : 0) |
         (exceeds(jit_inline_above_cost) ? PGJIT_INLINE : 0) | (jit_expressions ? PGJIT_EXPR : 0) |
         (jit_tuple_deforming ? PGJIT_DEFORM : 0);
}

// Returns a copy of a query block that has only the range-table entries that name a relation, without their subqueries
// and expressions.
Query* relations_of(const Query* block) {
  Query* query = makeNode(Query);
  compat::set_permission_infos(query, compat::permission_infos(block));
  for (const RangeTblEntry* entry : each<RangeTblEntry>(block->rtable)) {
    if (!OidIsValid(entry->relid)) continue;
    RangeTblEntry* copy = flat_copy(entry);
    copy->subquery = nullptr;
    copy->securityQuals = NIL;
    copy->tablesample = nullptr;
    query->rtable = lappend(query->rtable, copy);
  }
  return query;
}

}  // namespace

// set_plan_references adds the relations of any subquery that was never planned to the final range table. So the blocks
// are presented to it as such a subquery.
void add_mentioned_relations(Statement& statement) {
  const auto as_entry = [](Query* query) {
    RangeTblEntry* entry = makeNode(RangeTblEntry);
    entry->rtekind = RTE_SUBQUERY;
    entry->subquery = query;
    entry->eref = makeAlias("query", NIL);
    return entry;
  };
  Query* all = makeNode(Query);
  for (const Query* block : statement.blocks) all->rtable = lappend(all->rtable, as_entry(relations_of(block)));
  PlannerInfo* root = make_empty_root(statement.glob);
  root->parse->rtable = list_make1(as_entry(all));
  setup_simple_rel_arrays(root);
  root->simple_rel_array[1] = makeNode(RelOptInfo);
  root->simple_rel_array[1]->relid = 1;
  set_plan_references(root, nullptr);
}

void label_outputs(Plan* top, const Query* query) {
  for (TargetEntry* output : each<TargetEntry>(top->targetlist)) {
    const auto* wanted = nth<TargetEntry>(query->targetList, output->resno - 1);
    output->resname = wanted->resname;
    output->resorigtbl = wanted->resorigtbl;
    output->resorigcol = wanted->resorigcol;
    // Restore the query's type modifier and collation. A rewrite may have exposed others, for example by reducing a
    // UNION to one arm.
    const Node* value = as_node(wanted->expr);
    if (exprTypmod(as_node(output->expr)) == exprTypmod(value) &&
        exprCollation(as_node(output->expr)) == exprCollation(value))
      continue;
    if (IsA(output->expr, Var)) {
      Var* var = flat_copy(as<Var>(output->expr));
      var->vartypmod = exprTypmod(value);
      var->varcollid = exprCollation(value);
      output->expr = as<Expr>(var);
    } else if (!IsA(top, ProjectSet)) {
      output->expr = as<Expr>(makeRelabelType(output->expr, exprType(value), exprTypmod(value), exprCollation(value),
                                              COERCE_IMPLICIT_CAST));
    }
  }
}

PlannedStmt* make_planned_statement(const PlannerGlobal* glob, const Query* query, Plan* top) {
  PlannedStmt* result = makeNode(PlannedStmt);
  result->commandType = query->commandType;
  result->queryId = query->queryId;
  result->hasReturning = query->returningList != NIL;
  result->hasModifyingCTE = query->hasModifyingCTE;
  result->canSetTag = query->canSetTag;
  result->utilityStmt = query->utilityStmt;
  result->stmt_location = query->stmt_location;
  result->stmt_len = query->stmt_len;
  result->planTree = top;
  result->jitFlags = jit_flags(top->total_cost);
  result->transientPlan = glob->transientPlan;
  result->dependsOnRole = glob->dependsOnRole;
  result->parallelModeNeeded = glob->parallelModeNeeded;
  result->rtable = glob->finalrtable;
  result->resultRelations = glob->resultRelations;
  result->appendRelations = glob->appendRelations;
  result->subplans = glob->subplans;
  result->rewindPlanIDs = glob->rewindPlanIDs;
  result->rowMarks = glob->finalrowmarks;
  result->relationOids = glob->relationOids;
  result->invalItems = glob->invalItems;
  result->paramExecTypes = glob->paramExecTypes;
  compat::set_newer_statement_fields(result, glob);
  return result;
}

}  // namespace pg
