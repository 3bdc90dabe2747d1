#include "pg/catalog/calculator.h"

extern "C" {
#include "utils/fmgroids.h"
#include "utils/timestamp.h"
}

namespace pg {

Oid function_of(ScalarRef scalar) {
  const Node* shell = scalar->is(ScalarKind::call) ? shell_of(scalar->function) : nullptr;
  if (shell != nullptr && IsA(shell, FuncExpr)) return as<FuncExpr>(shell)->funcid;
  return shell != nullptr && IsA(shell, OpExpr) ? as<OpExpr>(shell)->opfuncid : InvalidOid;
}

Datum datum_of(ScalarRef constant) { return as<Const>(shell_of(constant->function))->constvalue; }

ScalarRef Calculator::constant(Oid type, Datum value) const {
  return catalog_.to_scalar(
      build_, as_node(makeConst(type, -1, InvalidOid, get_typlen(type), value, false, get_typbyval(type))));
}

ScalarRef Calculator::parsed(Oid type, const char* text) const {
  Oid input = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(type, &input, &parameter);
  return constant(type, OidInputFunctionCall(input, pstrdup(text), parameter, -1));
}

ScalarRef Calculator::interval(Interval length) const {
  return constant(INTERVALOID, IntervalPGetDatum(flat_copy(&length)));
}

ScalarRef Calculator::folded(ScalarRef call) const {
  const bool is_constant = !call->has(Features::is_mutable) && std::ranges::all_of(call->args, &ir::Scalar::is_literal);
  return is_constant ? catalog_.evaluate(build_, call) : call;
}

ScalarRef Calculator::call(Oid function, Span<ScalarRef> args) const {
  List* nodes = NIL;
  for (const ScalarRef arg : args) nodes = lappend(nodes, catalog_.stand_in(arg));
  return folded(catalog_.to_scalar(build_, as_node(makeFuncExpr(function, get_func_rettype(function), nodes, InvalidOid,
                                                                InvalidOid, COERCE_EXPLICIT_CALL))));
}

ScalarRef Calculator::compare(ScalarRef left, ir::Comparison comparison, ScalarRef right) const {
  return folded(catalog_.compare(build_, comparison, left, right));
}

ScalarRef Calculator::add(ScalarRef value, ScalarRef amount, bool subtracts) const {
  if (value->type->id == NUMERICOID) return call(subtracts ? F_NUMERIC_SUB : F_NUMERIC_ADD, {value, amount});
  if (value->type->id == TIMESTAMPOID)
    return call(subtracts ? F_TIMESTAMP_MI_INTERVAL : F_TIMESTAMP_PL_INTERVAL, {value, amount});
  const ScalarRef sum = call(subtracts ? F_TIMESTAMPTZ_MI_INTERVAL : F_TIMESTAMPTZ_PL_INTERVAL, {value, amount});
  // The sum depends on the time zone only if the interval has days or months.
  const Interval* length = DatumGetIntervalP(datum_of(amount));
  return value->is_literal() && length->day == 0 && length->month == 0 ? catalog_.evaluate(build_, sum) : sum;
}

ScalarRef Calculator::choose(ScalarRef condition, ScalarRef chosen, ScalarRef otherwise) const {
  if (condition->is_literal()) return condition->is(ScalarKind::true_value) ? chosen : otherwise;
  CaseWhen* branch = makeNode(CaseWhen);
  branch->expr = as<Expr>(catalog_.stand_in(condition));
  branch->result = as<Expr>(catalog_.stand_in(chosen));
  CaseExpr* choice = makeNode(CaseExpr);
  choice->casetype = chosen->type->id;
  choice->args = list_make1(branch);
  choice->defresult = as<Expr>(catalog_.stand_in(otherwise));
  choice->location = branch->location = -1;
  return catalog_.to_scalar(build_, as_node(choice));
}

}  // namespace pg
