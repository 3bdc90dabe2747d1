#include "pg/batch/server_evaluation.h"

#include "pg/support/tree_walk.h"

namespace pg::batch {
namespace {

// Makes each Var refer to the outer row, by its position in `vars`.
struct VarRenumberer {
  const List* vars;
  List** subplans;  // Gets each copy of a SubPlan, followed by its original.

  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    if (!IsA(node, Var)) {
      Node* copy = map_children(node, *this);
      if (IsA(node, SubPlan)) *subplans = lappend(lappend(*subplans, copy), node);
      return copy;
    }
    Var* var = flat_copy(as<Var>(node));
    var->varno = OUTER_VAR;
    var->varattno = 1;
    while (!equal(list_nth(vars, var->varattno - 1), node)) ++var->varattno;
    return as_node(var);
  }
};

// The node's outer plan has other rows than the expression reads, so the evaluator must assume nothing about them.
ExprState* prepare_expression(Node* expression, const List* vars, PlanState* node) {
  List* subplans = NIL;
  expression = VarRenumberer{vars, &subplans}(expression);
  node->outeropsset = true;
  node->outeropsfixed = false;
  const int jit_flags = std::exchange(node->state->es_jit_flags, 0);
  ExprState* state = ExecInitExpr(as<Expr>(expression), node);
  node->state->es_jit_flags = jit_flags;
  // From here on only EXPLAIN reads a SubPlan's arguments, to name its Params by the plan's columns.
  for (int i = 0; i < list_length(subplans); i += 2)
    nth<SubPlan>(subplans, i)->args = nth<SubPlan>(subplans, i + 1)->args;
  return state;
}

}  // namespace

Expression* evaluate_by_server(Formula& formula, Node* node) {
  Workspace& workspace = formula.workspace;
  List* vars = columns_read(node);
  const auto columns = new_span<const Vector*>(list_length(vars));
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = formula.loaded(nth<Var>(vars, static_cast<int>(i)));
  TupleTableSlot* slot = MakeSingleTupleTableSlot(ExecTypeFromExprList(vars), &TTSOpsVirtual);
  ExecStoreAllNullTuple(slot);
  ExprState* state = prepare_expression(node, vars, workspace.node);
  const ValueType type = ValueType::of(node);
  const Vector out = new_vector(workspace.capacity);

  return expression_of([=, &workspace](Selection rows) {
    workspace.scratch->ecxt_outertuple = slot;
    for (const RowIndex row : rows) {
      bool is_null = false;
      const Datum value = workspace.in_scratch([&] {
        for (std::size_t i = 0; i < columns.size(); ++i) {
          slot->tts_isnull[i] = columns[i]->is_null(row);
          slot->tts_values[i] = datum_of(*columns[i], row, /*is_packed=*/true);
        }
        return ExecEvalExpr(state, workspace.scratch, &is_null);
      });
      type.store(value, is_null, out, row, workspace.memory);
    }
    return out;
  });
}

FunctionCallInfo prepare_call(Oid function, int arguments, Oid collation, Node* expression) {
  auto* info = new_array<FmgrInfo>(1);
  fmgr_info(function, info);
  fmgr_info_set_expr(expression, info);
  auto* call = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(arguments)));
  InitFunctionCallInfoData(*call, info, static_cast<short>(arguments), collation, nullptr, nullptr);
  return call;
}

ServerCall::ServerCall(Node* call, Oid function, int arguments, Oid collation, Workspace& workspace)
    : call_(prepare_call(function, arguments, collation, call)), result_(ValueType::of(call)), workspace_(workspace) {}

void ServerCall::run(Span<Vector> arguments, Selection rows, Vector out) const {
  const bool is_strict = call_->flinfo->fn_strict;
  for (const RowIndex row : rows) {
    const NullableDatum result = workspace_.in_scratch([&] {
      bool has_null = false;
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        call_->args[i] = {datum_of(arguments[i], row), arguments[i].is_null(row)};
        has_null |= arguments[i].is_null(row);
      }
      return has_null && is_strict ? NullableDatum{0, true} : invoke(call_);
    });
    result_.store(result.value, result.isnull, out, row, workspace_.memory);
  }
}

}  // namespace pg::batch
