#include "pg/variants/switches.h"

#include "pg/compat/query_tree.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// Besides the leakproof functions, these are the ones by which applications test for an absent value.
bool may_fail(Oid function, void*) noexcept {
  return func_volatile(function) != PROVOLATILE_IMMUTABLE ||
         !(get_func_leakproof(function) ||
           ir::contains(Span<Oid>{F_CARDINALITY, F_ARRAY_LENGTH, F_ARRAY_EQ, F_ARRAY_NE, F_LENGTH_TEXT,
                                  F_CHAR_LENGTH_TEXT, F_BTRIM_TEXT, F_NUMERIC_EQ, F_NUMERIC_NE, F_NUMERIC_INT4,
                                  F_NUMERIC_INT8, F_ENUM_EQ, F_ENUM_NE},
                        function));
}

// Notes the parameters of an expression, and stops at anything that is not an infallible function of them.
struct ParameterFunctionChecker {
  bool& has_parameter;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Param)) return !(has_parameter = as<Param>(node)->paramkind == PARAM_EXTERN);
    constexpr NodeTag kinds[] = {T_Const,        T_List,        T_OpExpr,      T_FuncExpr,
                                 T_DistinctExpr, T_NullIfExpr,  T_RelabelType, T_BoolExpr,
                                 T_CoalesceExpr, T_BooleanTest, T_NullTest,    T_ScalarArrayOpExpr};
    const bool is_list = IsA(node, ArrayExpr) && !as<ArrayExpr>(node)->multidims;
    if (!is_list && !ir::contains(Span<NodeTag>(kinds), nodeTag(node))) return true;
    // Arrays of some types cannot be compared.
    if (IsA(node, OpExpr) && type_is_array(exprType(nth<Node>(as<OpExpr>(node)->args, 0))) &&
        !op_mergejoinable(ARRAY_EQ_OP, exprType(nth<Node>(as<OpExpr>(node)->args, 0))))
      return true;
    return check_functions_in_node(node, may_fail, nullptr) || walk_children(node, *this);
  }
};

bool is_function_of_parameters(Node* node) {
  bool has_parameter = false;
  return !ParameterFunctionChecker{has_parameter}(node) && has_parameter;
}

// The test for null that decides a COALESCE, or null if the node is no COALESCE of parameters and then of columns.
Node* switch_of_coalesce(Node* node) {
  if (!IsA(node, CoalesceExpr) || !is_function_of_parameters(nth<Node>(as<CoalesceExpr>(node)->args, 0)) ||
      !contain_var_clause(node))
    return nullptr;
  NullTest* test = makeNode(NullTest);
  test->arg = nth<Expr>(as<CoalesceExpr>(node)->args, 0);
  test->nulltesttype = IS_NULL;
  test->location = -1;
  return as_node(test);
}

// The place of the stand-in for the operand of `CASE operand WHEN ...` in one of its tests, or null. Other stand-ins in
// the test belong to other expressions.
Node** operand_place(Expr* test) {
  if (!IsA(test, OpExpr)) return nullptr;
  auto** place = reinterpret_cast<Node**>(&linitial(as<OpExpr>(test)->args));
  while (IsA(*place, RelabelType) || (IsA(*place, FuncExpr) && as<FuncExpr>(*place)->args != NIL)) {
    place = IsA(*place, RelabelType) ? reinterpret_cast<Node**>(&as<RelabelType>(*place)->arg)
                                     : reinterpret_cast<Node**>(&linitial(as<FuncExpr>(*place)->args));
  }
  return IsA(*place, CaseTestExpr) ? place : nullptr;
}

// Turns `CASE $1 WHEN 'name' THEN ...` into `CASE WHEN $1 = 'name' THEN ...`. Any other node is returned as it is.
Node* as_searched_case(Node* node) {
  if (!IsA(node, CaseExpr) || !is_function_of_parameters(as_node(as<CaseExpr>(node)->arg))) return node;
  CaseExpr* choice = deep_copy(as<CaseExpr>(node));
  Node* operand = as_node(std::exchange(choice->arg, nullptr));
  for (CaseWhen* branch : each<CaseWhen>(choice->args)) {
    Node** place = operand_place(branch->expr);
    if (place == nullptr) return node;
    *place = deep_copy(operand);
  }
  return as_node(choice);
}

struct SwitchFinder {
  List** found;
  bool is_conditional = false;  // A boolean here decides whether other expressions matter.

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) {
      // The select list is of interest for an ORDER BY that a parameter chooses.
      Query conditions = *as<Query>(node);
      conditions.targetList = conditions.returningList = NIL;
      for (SortGroupClause* key : each<SortGroupClause>(conditions.sortClause))
        conditions.targetList =
            lappend(conditions.targetList, get_sortgroupclause_tle(key, as<Query>(node)->targetList));
      return walk_query(&conditions, SwitchFinder{found}, QTW_IGNORE_JOINALIASES);
    }
    if (is_conditional && !IsA(node, List) && is_function_of_parameters(node)) {
      *found = list_append_unique(*found, node);
      return false;
    }
    if (Node* test = switch_of_coalesce(node)) *found = list_append_unique(*found, test);
    node = as_searched_case(node);
    if (IsA(node, CaseExpr) && as<CaseExpr>(node)->arg == nullptr) {
      for (const CaseWhen* branch : each<CaseWhen>(as<CaseExpr>(node)->args))
        SwitchFinder{found, /*is_conditional=*/true}(as_node(branch->expr));
    }
    const bool is_connective = IsA(node, BoolExpr) || IsA(node, List);
    return walk_children(
        node, SwitchFinder{found, is_orclause(node) || is_notclause(node) || (is_conditional && is_connective)});
  }
};

// Turns a column into `CASE WHEN true THEN column END`, which is folded only after subqueries have been pulled up.
// Before 18, grouping sets take two outputs of a subquery for one key if they are the same bare column.
Node* hide_bare_column(Node* node) {
  if (!IsA(node, Var)) return node;
  CaseWhen* branch = makeNode(CaseWhen);
  branch->expr = as<Expr>(makeBoolConst(true, false));
  branch->result = as<Expr>(node);
  CaseExpr* choice = makeNode(CaseExpr);
  choice->casetype = exprType(node);
  choice->casecollid = exprCollation(node);
  choice->args = list_make1(branch);
  choice->defresult = as<Expr>(makeNullConst(exprType(node), exprTypmod(node), exprCollation(node)));
  choice->location = branch->location = -1;
  return as_node(choice);
}

struct SwitchSetter {
  const List* switches;
  const List* results;

  Const* result_of(const Node* node) const {
    for (int i = 0; i < list_length(switches); ++i) {
      if (equal(node, list_nth(switches, i))) return flat_copy(nth<Const>(results, i));
    }
    return nullptr;
  }

  // Grouping sets tell their keys from other expressions by their form, which must therefore stay as it is.
  Query* set_in(Query* query) const {
    Query* result = map_query(query, *this);
    if (query->groupingSets == NIL) return result;
    result->targetList = query->targetList;
    result->havingQual = query->havingQual;
    for (int i = 0; i < list_length(query->rtable); ++i) {
      if (compat::is_group_entry(nth<RangeTblEntry>(query->rtable, i)))
        lfirst(list_nth_cell(result->rtable, i)) = list_nth(query->rtable, i);
    }
    return result;
  }

  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    if (IsA(node, Query)) return as_node(set_in(as<Query>(node)));
    if (Const* result = result_of(node)) return as_node(result);
    if (const Const* is_null = result_of(switch_of_coalesce(node))) {
      CoalesceExpr* rest = flat_copy(as<CoalesceExpr>(node));
      rest->args = DatumGetBool(is_null->constvalue) ? list_copy_tail(rest->args, 1) : list_make1(linitial(rest->args));
      if (list_length(rest->args) > 1) return (*this)(as_node(rest));
      return hide_bare_column(applyRelabelType((*this)(nth<Node>(rest->args, 0)), exprType(node), exprTypmod(node),
                                               exprCollation(node), COERCE_IMPLICIT_CAST, -1, false));
    }
    return map_children(as_searched_case(node), *this);
  }
};

struct FallibleUseFinder {
  Bitmapset** parameters;
  bool is_argument = false;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return walk_query(as<Query>(node), FallibleUseFinder{parameters}, QTW_IGNORE_JOINALIASES);
    if (IsA(node, Param) && is_argument) *parameters = bms_add_member(*parameters, as<Param>(node)->paramid);
    const bool could_fail = check_functions_in_node(node, may_fail, nullptr) || IsA(node, CoerceToDomain) ||
                            IsA(node, ArrayCoerceExpr) || IsA(node, SubscriptingRef);
    return walk_children(node, FallibleUseFinder{parameters, is_argument || (could_fail && !contain_var_clause(node))});
  }
};

}  // namespace

List* find_switches(Query* query) {
  List* found = NIL;
  SwitchFinder{&found}(as_node(query));
  return found;
}

std::optional<List*> evaluate_switches(const List* switches, ParamListInfo params) {
  PlannerGlobal glob{.type = T_PlannerGlobal, .boundParams = params};
  PlannerInfo root{.type = T_PlannerInfo, .glob = &glob};
  auto* results = as<List>(estimate_expression_value(&root, as_node(switches)));
  for (const Node* result : each<Node>(results)) {
    if (!IsA(result, Const)) return std::nullopt;
  }
  return results;
}

Query* with_switches_set(Query* query, const List* switches, const List* results) {
  return deep_copy(SwitchSetter{switches, results}.set_in(query));
}

Bitmapset* fallibly_used_parameters(Query* query) {
  Bitmapset* parameters = nullptr;
  FallibleUseFinder{&parameters}(as_node(query));
  return parameters;
}

}  // namespace pg
