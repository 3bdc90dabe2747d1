#include "pg/debug/plan_check.h"

#include "pg/support/tree_walk.h"

namespace pg {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) throw ir::InternalError{psprintf("in the finished plan, %s", fault)};
}

bool is_one_of(const Plan* plan, Span<NodeTag> tags) { return ir::contains(tags, plan->type); }

bool is_gather(const Plan* plan) { return is_one_of(plan, {T_Gather, T_GatherMerge}); }

// Whether the node can neither project nor filter, and so returns its input's rows unchanged.
bool passes_rows_on(const Plan* plan) {
  return is_one_of(plan, {T_Sort, T_IncrementalSort, T_Material, T_Memoize, T_Hash, T_Unique, T_Limit, T_LockRows,
                          T_Append, T_MergeAppend, T_RecursiveUnion});
}

List* inputs_of(const Plan* plan) {
  switch (nodeTag(plan)) {
    case T_Append: return as<Append>(plan)->appendplans;
    case T_MergeAppend: return as<MergeAppend>(plan)->mergeplans;
    case T_SubqueryScan: return list_make1(as<SubqueryScan>(plan)->subplan);
    default: break;
  }
  List* inputs = NIL;
  for (Plan* input : {plan->lefttree, plan->righttree}) inputs = input == nullptr ? inputs : lappend(inputs, input);
  return inputs;
}

// Returns the expressions of a plan node other than its target list and its `qual`.
List* other_expressions(const Plan* plan) {
  switch (nodeTag(plan)) {
    case T_Result: return list_make1(as<Result>(plan)->resconstantqual);
    case T_IndexScan: return list_make2(as<IndexScan>(plan)->indexqual, as<IndexScan>(plan)->indexorderby);
    case T_IndexOnlyScan: return as<IndexOnlyScan>(plan)->indexqual;
    case T_BitmapIndexScan: return as<BitmapIndexScan>(plan)->indexqual;
    case T_FunctionScan: return as<FunctionScan>(plan)->functions;
    case T_ValuesScan: return as<ValuesScan>(plan)->values_lists;
    case T_NestLoop: return as<Join>(plan)->joinqual;
    case T_MergeJoin: return list_make2(as<Join>(plan)->joinqual, as<MergeJoin>(plan)->mergeclauses);
    case T_HashJoin:
      return list_make3(as<Join>(plan)->joinqual, as<HashJoin>(plan)->hashclauses, as<HashJoin>(plan)->hashkeys);
    case T_Hash: return as<Hash>(plan)->hashkeys;
    case T_Memoize: return as<Memoize>(plan)->param_exprs;
    case T_Limit: return list_make2(as<Limit>(plan)->limitCount, as<Limit>(plan)->limitOffset);
    case T_WindowAgg: return list_make2(as<WindowAgg>(plan)->startOffset, as<WindowAgg>(plan)->endOffset);
    case T_CustomScan: {
      // A batch operator has lists of expressions here. An adaptive join's Param is none.
      List* parts = as<CustomScan>(plan)->custom_exprs;
      return parts != NIL && linitial(parts) != nullptr && IsA(linitial(parts), Param) ? NIL : parts;
    }
    default: return NIL;
  }
}

Bitmapset* with_members(const Bitmapset* set, const List* numbers) {
  Bitmapset* result = bms_copy(set);
  for (int i = 0; i < list_length(numbers); ++i) result = bms_add_member(result, list_nth_int(numbers, i));
  return result;
}

// Collects the Vars, Params and SubPlans of an expression. They are checked afterwards, because a failed check throws,
// and an exception must not cross the C frames of the server's walker.
struct PartFinder {
  List** parts;
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Var) || IsA(node, Param) || IsA(node, SubPlan)) *parts = lappend(*parts, node);
    return !IsA(node, SubPlan) && walk_children(node, *this);
  }
};

// The context in which a plan node runs.
struct Place {
  const Bitmapset* params = nullptr;  // The ids of the Params that nodes above it set.
  bool in_worker = false;
};

class PlanChecker {
 public:
  explicit PlanChecker(const PlannedStmt* statement) : statement_(statement) {}

  void check_node(const Plan* plan, Place place) {
    ir::check_interrupts();
    require(nodes_.emplace(plan->plan_node_id, plan).first->second == plan, "two nodes have one id");
    require(place.in_worker || !plan->parallel_aware, "a parallel node has no Gather above it");
    require(!place.in_worker || !is_one_of(plan, {T_Gather, T_GatherMerge, T_CteScan}),
            "a node that only the leader can run is below a Gather");
    require(!IsA(plan, Result) || plan->qual == NIL, "a Result has a filter, which it would ignore");
    if (passes_rows_on(plan)) check_passes_rows_on(plan);

    for (const SubPlan* initplan : each<SubPlan>(plan->initPlan))
      place.params = with_members(place.params, initplan->setParam);
    for (const SubPlan* initplan : each<SubPlan>(plan->initPlan)) check_subplan(initplan, place);

    // A node that passes its input rows on unchanged has a target list only for EXPLAIN, so that list is not checked
    // here.
    check_expression(as_node(passes_rows_on(plan) ? NIL : plan->targetlist), plan, place);
    check_expression(as_node(plan->qual), plan, place);
    check_expression(as_node(other_expressions(plan)), plan, place);
    for (const Plan* input : each<Plan>(inputs_of(plan))) check_node(input, place_of_input(plan, input, place));
  }

 private:
  static void check_passes_rows_on(const Plan* plan) {
    require(plan->qual == NIL, "a node that cannot filter has a filter");
    for (const Plan* input : each<Plan>(inputs_of(plan))) {
      require(list_length(input->targetlist) == list_length(plan->targetlist),
              "a node that cannot project differs from its input");
      for (const TargetEntry* entry : each<TargetEntry>(plan->targetlist)) {
        require(IsA(entry->expr, Const) || (IsA(entry->expr, Var) && as<Var>(entry->expr)->varattno == entry->resno),
                "a node that cannot project has a projection");
        check_type(as_node(entry->expr), entry->resno, input);
      }
    }
  }

  static void check_type(const Node* reference, int position, const Plan* input) {
    require(input != nullptr && position >= 1 && position <= list_length(input->targetlist),
            "a node reads a column that its input lacks");
    require(exprType(reference) == exprType(as_node(nth<TargetEntry>(input->targetlist, position - 1)->expr)),
            "a node reads a column as another type");
  }

  Place place_of_input(const Plan* plan, const Plan* input, Place place) {
    if (is_gather(plan)) {
      require(statement_->parallelModeNeeded, "a Gather is in a statement that is not marked parallel");
      return {IsA(plan, Gather) ? as<Gather>(plan)->initParam : as<GatherMerge>(plan)->initParam, /*in_worker=*/true};
    }
    if (!IsA(plan, NestLoop) || input != plan->righttree) return place;
    Bitmapset* params = bms_copy(place.params);
    for (const NestLoopParam* setter : each<NestLoopParam>(as<NestLoop>(plan)->nestParams)) {
      check_type(as_node(setter->paramval), setter->paramval->varattno, plan->lefttree);
      params = bms_add_member(params, setter->paramno);
    }
    return {params, place.in_worker};
  }

  void check_expression(Node* expression, const Plan* plan, Place place) {
    List* parts = NIL;
    PartFinder{&parts}(expression);
    for (Node* part : each<Node>(parts)) {
      if (IsA(part, Var)) {
        check_variable(as<Var>(part), plan);
      } else if (IsA(part, Param)) {
        require(as<Param>(part)->paramkind == PARAM_EXTERN || bms_is_member(as<Param>(part)->paramid, place.params),
                "a node reads a Param that nothing above it sets");
      } else {
        const auto* subplan = as<SubPlan>(part);
        check_expression(as_node(subplan->args), plan, place);
        check_expression(subplan->testexpr, plan, {with_members(place.params, subplan->paramIds), place.in_worker});
        check_subplan(subplan, place);
      }
    }
  }

  void check_variable(const Var* var, const Plan* plan) const {
    if (var->varno == OUTER_VAR || var->varno == INNER_VAR)
      return check_type(as_node(var), var->varattno, var->varno == OUTER_VAR ? plan->lefttree : plan->righttree);
    if (var->varno == INDEX_VAR) return;
    require(var->varlevelsup == 0 && var->varno >= 1 && var->varno <= list_length(statement_->rtable),
            "a column belongs to no relation of the statement");
    if (IsA(plan, SubqueryScan) && var->varattno > 0)
      check_type(as_node(var), var->varattno, as<SubqueryScan>(plan)->subplan);
  }

  void check_subplan(const SubPlan* subplan, Place place) {
    require(subplan->plan_id >= 1 && subplan->plan_id <= list_length(statement_->subplans), "a subplan is missing");
    const auto* plan = nth<Plan>(statement_->subplans, subplan->plan_id - 1);
    require(plan != nullptr, "a subplan is missing");
    require(!place.in_worker || plan->parallel_safe, "a subplan below a Gather is not sent to the workers");
    require(!subplan->useHashTable || subplan->parParam == NIL, "a hashed subplan is correlated");
    check_node(plan, {with_members(place.params, subplan->parParam), place.in_worker});
  }

  const PlannedStmt* statement_;
  ir::HashMap<int, const Plan*> nodes_;
};

}  // namespace

void check_plan(const PlannedStmt* statement) {
  PlanChecker(statement).check_node(statement->planTree, {});
  // The plan cache copies plans, and a Gather sends them to its workers as text. Do both here, so that the server
  // raises an error for any node that cannot be copied, written or read back.
  stringToNode(nodeToString(deep_copy(statement)));
}

}  // namespace pg
