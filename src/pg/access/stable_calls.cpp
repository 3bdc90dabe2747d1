#include "pg/access/stable_calls.h"

#include "pg/support/tree_walk.h"

extern "C" {
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// Finds a value that comes from outside the expression, and may change while the statement runs.
struct VaryingInputFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Param)) return as<Param>(node)->paramkind != PARAM_EXTERN;
    return ir::contains(Span<NodeTag>{T_Var, T_PlaceHolderVar, T_SubLink, T_SubPlan, T_AlternativeSubPlan,
                                      T_CaseTestExpr, T_CoerceToDomainValue},
                        nodeTag(node)) ||
           walk_children(node, *this);
  }
};

// Finds a built-in call that is far slower than the one operator that the server charges for it.
struct SlowBuiltinFinder {
  bool operator()(Node* node) const {
    const auto is_slow = [](Oid function, void*) noexcept {
      return ir::contains(Span<Oid>{F_CURRENT_SETTING_TEXT, F_CURRENT_SETTING_TEXT_BOOL, F_TIMESTAMPTZ_MI_INTERVAL,
                                    F_TIMESTAMPTZ_PL_INTERVAL, F_DATE_TRUNC_TEXT_TIMESTAMPTZ},
                          function);
    };
    return node != nullptr && (check_functions_in_node(node, is_slow, nullptr) || walk_children(node, *this));
  }
};

struct StableCallLister {
  const ir::CostParameters& costs;
  List** calls;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (!stable_call_cost(node, costs)) return walk_children(node, *this);
    *calls = lappend(*calls, node);
    return false;
  }
};

}  // namespace

std::optional<double> stable_call_cost(Node* expression, const ir::CostParameters& costs) {
  constexpr NodeTag values[] = {T_FuncExpr,   T_OpExpr,   T_CoerceViaIO,       T_CoalesceExpr,
                                T_NullIfExpr, T_BoolExpr, T_ScalarArrayOpExpr, T_CaseExpr};
  if (!ir::contains(Span<NodeTag>(values), nodeTag(expression)) || VaryingInputFinder{}(expression) ||
      exprType(expression) == RECORDOID)
    return std::nullopt;
  QualCost cost;
  cost_qual_eval_node(&cost, expression, nullptr);
  if ((cost.per_tuple < costs.expensive_cost() && !SlowBuiltinFinder{}(expression)) ||
      contain_volatile_functions(expression))
    return std::nullopt;
  return cost.per_tuple;
}

List* stable_calls_in(Node* expression, const ir::CostParameters& costs) {
  List* calls = NIL;
  StableCallLister{costs, &calls}(expression);
  return calls;
}

}  // namespace pg
