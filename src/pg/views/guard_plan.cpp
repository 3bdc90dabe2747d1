#include "pg/views/guard_plan.h"

namespace pg {
namespace {

// A node with the columns and the estimates of `like`.
template <class T>
T* node_like(PlannerGlobal* glob, T* node, const Plan* like) {
  Plan& plan = node->plan;
  plan.plan_node_id = glob->lastPlanNodeId++;
  plan.startup_cost = like->startup_cost;
  plan.total_cost = like->total_cost;
  plan.plan_rows = like->plan_rows;
  plan.plan_width = like->plan_width;
  for (TargetEntry* entry : each<TargetEntry>(like->targetlist)) {
    Var* var = makeVarFromTargetEntry(OUTER_VAR, entry);
    var->varnosyn = 0;
    var->varattnosyn = 0;
    plan.targetlist = lappend(plan.targetlist, makeTargetEntry(as<Expr>(var), entry->resno, nullptr, false));
  }
  return node;
}

Plan* gate(PlannerGlobal* glob, Expr* condition, Plan* input) {
  Result* result = node_like(glob, makeNode(Result), input);
  result->plan.lefttree = input;
  result->resconstantqual = as_node(list_make1(condition));
  return &result->plan;
}

Expr* all_usable(Span<ViewUse> uses) {
  List* tests = NIL;
  for (const auto& [view, may_lag] : uses) {
    List* args = list_make2(makeConst(REGCLASSOID, -1, InvalidOid, sizeof(Oid), ObjectIdGetDatum(view), false, true),
                            makeBoolConst(may_lag, false));
    tests =
        lappend(tests, makeFuncExpr(store().is_usable, BOOLOID, args, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL));
  }
  return make_ands_explicit(tests);
}

SubPlan* make_test(Statement& statement, Span<ViewUse> uses, const Param* answer) {
  PlannerGlobal* glob = statement.glob;
  Result* test = makeNode(Result);
  test->plan.plan_node_id = glob->lastPlanNodeId++;
  test->plan.plan_rows = test->plan.plan_width = 1;
  test->plan.targetlist = list_make1(makeTargetEntry(all_usable(uses), 1, nullptr, false));

  SubPlan* initplan = makeNode(SubPlan);
  initplan->subLinkType = EXPR_SUBLINK;
  initplan->plan_id = statement.add_subplan(&test->plan);
  initplan->plan_name = psprintf("InitPlan %d (views are fresh)", initplan->plan_id);
  initplan->firstColType = BOOLOID;
  initplan->firstColTypmod = -1;
  initplan->setParam = list_make1_int(answer->paramid);
  return initplan;
}

}  // namespace

Plan* guard_plan(Statement& statement, Span<ViewUse> uses, Plan* with_views, Plan* without_views) {
  PlannerGlobal* glob = statement.glob;
  Param* are_usable = statement.new_param(statement.catalog.boolean_type());
  Append* append = node_like(glob, makeNode(Append), with_views);
  append->plan.initPlan = list_make1(make_test(statement, uses, are_usable));
  append->appendplans = list_make2(gate(glob, as<Expr>(are_usable), with_views),
                                   gate(glob, make_notclause(as<Expr>(flat_copy(are_usable))), without_views));
  append->first_partial_plan = list_length(append->appendplans);
#if PG_VERSION_NUM >= 180000
  append->part_prune_index = -1;
#endif
  return &append->plan;
}

}  // namespace pg
