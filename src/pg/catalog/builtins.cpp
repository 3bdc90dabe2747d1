// The members of ServerCatalog (catalog.h) that build new expressions for rules: calls of a few built-in functions,
// comparisons, casts and variants of aggregates.
#include "pg/catalog/catalog.h"
#include "pg/catalog/frame.h"
#include "pg/catalog/function_properties.h"
#include "pg/compat/query_tree.h"

extern "C" {
#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_operator.h"
#include "datatype/timestamp.h"
#include "parser/parse_coerce.h"
#include "parser/parse_func.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

Node* make_aggregate(Oid function, List* args) {
  Aggref* call = makeNode(Aggref);
  call->aggfnoid = function;
  call->aggtype = get_func_rettype(function);
  call->aggstar = args == NIL;
  if (args != NIL) {
    call->aggargtypes = list_make1_oid(exprType(nth<Node>(args, 0)));
    call->args = list_make1(makeTargetEntry(nth<Expr>(args, 0), 1, nullptr, false));
    call->inputcollid = exprCollation(nth<Node>(args, 0));
    call->aggcollid = type_is_collatable(call->aggtype) ? call->inputcollid : InvalidOid;
  }
  call->aggkind = AGGKIND_NORMAL;
  call->aggno = call->aggtransno = call->location = -1;
  return as_node(call);
}

// Builds a call of the built-in aggregate `name` for the argument's type, or for the type whose operators that type
// uses (text for varchar). Returns null if there is no such aggregate.
Node* make_aggregate_named(const char* name, Node* arg, const ServerType& type) {
  List* qualified = list_make2(makeString(pstrdup("pg_catalog")), makeString(pstrdup(name)));
  const Oid function = IsPolymorphicType(type.operand) || type.operand == RECORDOID
                           ? InvalidOid
                           : LookupFuncName(qualified, 1, &type.operand, true);
  if (function == InvalidOid || function >= FirstGenbkiObjectId) return nullptr;
  if (type.id != type.operand)
    arg = as_node(makeRelabelType(as<Expr>(arg), type.operand, -1, type.collation, COERCE_IMPLICIT_CAST));
  return make_aggregate(function, list_make1(arg));
}

WindowFunc* make_window_call(Oid function, Oid type) {
  WindowFunc* call = makeNode(WindowFunc);
  call->winfnoid = function;
  call->wintype = type;
  call->location = -1;
  return call;
}

Node* make_coalesce(List* args) {
  CoalesceExpr* coalesce = makeNode(CoalesceExpr);
  coalesce->coalescetype = exprType(nth<Node>(args, 0));
  coalesce->coalescecollid = exprCollation(nth<Node>(args, 0));
  coalesce->args = args;
  coalesce->location = -1;
  return as_node(coalesce);
}

Node* make_case(Expr* condition, Expr* value, const ir::Type& type) {
  CaseWhen* branch = makeNode(CaseWhen);
  branch->expr = condition;
  branch->result = value;
  CaseExpr* choice = makeNode(CaseExpr);
  choice->casetype = type.id;
  choice->casecollid = type.collation;
  choice->args = list_make1(branch);
  choice->defresult = as<Expr>(makeNullConst(type.id, type.modifier, type.collation));
  choice->location = branch->location = -1;
  return as_node(choice);
}

// Builds a hashable null-safe equality, `ARRAY[a] = ARRAY[b]`: array equality treats two nulls as equal. Returns null
// for types that cannot be wrapped this way, such as arrays, which have no array type of their own.
Node* make_same_value(List* args, const ir::Type& type, const ir::Type& other) {
  const Oid array_type = get_array_type(type.id);
  if (array_type == InvalidOid || type_is_array_domain(type.id) || type_is_rowtype(type.id) || !type.hashable ||
      type.id != other.id)
    return nullptr;
  const auto wrapped = [&](int index) {
    ArrayExpr* array = makeNode(ArrayExpr);
    array->array_typeid = array_type;
    array->array_collid = type.collation;
    array->element_typeid = type.id;
    array->elements = list_make1(list_nth(args, index));
    array->location = -1;
    return as<Expr>(array);
  };
  return as_node(make_opclause(ARRAY_EQ_OP, BOOLOID, false, wrapped(0), wrapped(1), InvalidOid, type.collation));
}

Node* make_unnest(Node* array, Oid collation) {
  const Oid element = get_element_type(exprType(array));
  if (!OidIsValid(element)) return nullptr;
  FuncExpr* call =
      makeFuncExpr(F_UNNEST_ANYARRAY, element, list_make1(array), collation, collation, COERCE_EXPLICIT_CALL);
  call->funcretset = true;
  return as_node(call);
}

Node* make_builtin(ir::Builtin function, Span<ScalarRef> values, List* args) {
  const auto call = [&](Oid id) {
    return makeFuncExpr(id, values[0]->type->id, args, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
  };
  const auto named = [&](const char* name) {
    return make_aggregate_named(name, nth<Node>(args, 0), server_type(values[0]->type));
  };
  switch (function) {
    case ir::Builtin::row: {
      RowExpr* row = makeNode(RowExpr);
      row->args = args;
      row->row_typeid = RECORDOID;
      for (std::size_t i = 0; i < values.size(); ++i)
        row->colnames = lappend(row->colnames, makeString(psprintf("f%zu", i + 1)));
      return as_node(row);
    }
    case ir::Builtin::coalesce: return make_coalesce(args);
    case ir::Builtin::when: return make_case(nth<Expr>(args, 0), nth<Expr>(args, 1), *values[1]->type);
    case ir::Builtin::elements: return make_unnest(nth<Node>(args, 0), values[1]->type->collation);
    case ir::Builtin::least: return as_node(call(F_INT8SMALLER));
    case ir::Builtin::subtract: return as_node(call(F_INT8MI));
    case ir::Builtin::multiply: return as_node(call(values[0]->type->id == INT8OID ? F_INT8MUL : F_NUMERIC_MUL));
    case ir::Builtin::divide: return as_node(call(F_NUMERIC_DIV));
    case ir::Builtin::same_value: return make_same_value(args, *values[0]->type, *values[1]->type);
    case ir::Builtin::count_rows: return make_aggregate(F_COUNT_, args);
    case ir::Builtin::count: return make_aggregate(F_COUNT_ANY, args);
    case ir::Builtin::sum: return named("sum");
    case ir::Builtin::min: return named("min");
    case ir::Builtin::max: return named("max");
    case ir::Builtin::row_number: return as_node(make_window_call(F_ROW_NUMBER, INT8OID));
    case ir::Builtin::rank: return as_node(make_window_call(F_RANK_, INT8OID));
    case ir::Builtin::series:
    case ir::Builtin::instant: break;
  }
  FuncExpr* series = call(F_GENERATE_SERIES_INT8_INT8);
  series->funcretset = true;
  return as_node(series);
}

}  // namespace

ScalarRef ServerCatalog::bigint(ir::Builder& build, std::int64_t value) {
  return to_scalar(
      build, as_node(makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(value), false, FLOAT8PASSBYVAL)));
}

List* ServerCatalog::stand_ins(Span<ScalarRef> scalars) {
  List* nodes = NIL;
  // A constant is passed as itself, because its value can show that a call cannot fail, as a nonzero divisor does.
  for (const ScalarRef scalar : scalars)
    nodes = lappend(nodes, scalar->is(ScalarKind::constant) ? shell_of(scalar->function) : stand_in(scalar));
  return nodes;
}

// Converts a date or a timestamp to timestamptz without the risk of an error: the result is null where the cast would
// overflow. Builds `CASE WHEN t BETWEEN min AND max OR NOT isfinite(t) THEN timestamptz(t) END`, whose comparisons
// cannot overflow. Returns null for an argument of any other type.
ScalarRef ServerCatalog::instant(ir::Builder& build, ScalarRef local) {
  if (local->type->id != DATEOID && local->type->id != TIMESTAMPOID) return nullptr;
  const auto bound = [&](ir::Comparison comparison, TimestampTz end) {
    Const* constant = makeConst(TIMESTAMPTZOID, -1, InvalidOid, sizeof end, Int64GetDatum(end), false, FLOAT8PASSBYVAL);
    return compare(build, comparison, local, to_scalar(build, as_node(constant)));
  };
  FuncExpr* is_finite = makeFuncExpr(local->type->id == DATEOID ? F_ISFINITE_DATE : F_ISFINITE_TIMESTAMP, BOOLOID,
                                     stand_ins({local}), InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
  const ScalarRef is_in_range = build.all_of({bound(ir::Comparison::greater_or_equal, MIN_TIMESTAMP),
                                              bound(ir::Comparison::less_or_equal, END_TIMESTAMP - 1)});
  // Those two tests convert by the time zone, which is slow. No time zone takes a value of the usual years out of
  // range.
  const auto usual = [&](ir::Comparison comparison, int days) {
    const bool is_date = local->type->id == DATEOID;
    Const* constant = makeConst(local->type->id, -1, InvalidOid, is_date ? sizeof(DateADT) : sizeof(Timestamp),
                                is_date ? DateADTGetDatum(days) : TimestampGetDatum(days * USECS_PER_DAY), false,
                                is_date || FLOAT8PASSBYVAL);
    return compare(build, comparison, local, to_scalar(build, as_node(constant)));
  };
  constexpr int usual_days = 730485;  // 2,000 years either way from the server's epoch.
  const ScalarRef is_usual =
      build.all_of({usual(ir::Comparison::greater, -usual_days), usual(ir::Comparison::less, usual_days)});
  const ScalarRef converts = build.any_of({is_usual, is_in_range, build.negate(to_scalar(build, as_node(is_finite)))});
  return builtin(build, ir::Builtin::when, {converts, cast(build, local, type(TIMESTAMPTZOID))});
}

ScalarRef ServerCatalog::builtin(ir::Builder& build, ir::Builtin function, Span<ScalarRef> args) {
  if (function == ir::Builtin::instant) return instant(build, args[0]);
  Node* node = make_builtin(function, args, stand_ins(args));
  return node == nullptr ? nullptr : to_scalar(build, node);
}

ScalarRef ServerCatalog::compare(ir::Builder& build, ir::Comparison comparison, ScalarRef left, ScalarRef right) {
  const ServerType& a = server_type(left->type);
  const ServerType& b = server_type(right->type);
  if (a.family == InvalidOid || a.family != b.family) return nullptr;
  if (IsPolymorphicType(a.operand) && getBaseType(a.id) != getBaseType(b.id)) return nullptr;
  static_assert(static_cast<int>(ir::Comparison::equal) == BTEqualStrategyNumber);
  const Oid id = get_opfamily_member(a.family, a.operand, b.operand, static_cast<int16>(comparison));
  if (!OidIsValid(id)) return nullptr;

  const auto operand = [&](ScalarRef value, const ServerType& type) {
    const Oid wanted =
        IsPolymorphicType(type.operand) || type.operand == RECORDOID ? getBaseType(type.id) : type.operand;
    auto* node = as<Expr>(stand_in(value));
    return wanted == type.id ? node : as<Expr>(makeRelabelType(node, wanted, -1, type.collation, COERCE_IMPLICIT_CAST));
  };
  return to_scalar(
      build, as_node(make_opclause(id, BOOLOID, false, operand(left, a), operand(right, b), InvalidOid, a.collation)));
}

ScalarRef ServerCatalog::compare_rows(ir::Builder& build, ir::Comparison comparison, Span<ScalarRef> left,
                                      Span<ScalarRef> right) {
  RowCompareExpr* rows = makeNode(RowCompareExpr);
  compat::set_row_comparison(rows, static_cast<int>(comparison));
  for (std::size_t i = 0; i < left.size(); ++i) {
    const ScalarRef pair = compare(build, comparison, left[i], right[i]);
    if (pair == nullptr) return nullptr;
    rows->opnos = lappend_oid(rows->opnos, as<OpExpr>(shell_of(pair->function))->opno);
    rows->opfamilies = lappend_oid(rows->opfamilies, left[i]->type->family);
    rows->inputcollids = lappend_oid(rows->inputcollids, left[i]->type->collation);
    rows->largs = lappend(rows->largs, stand_in(pair->args[0]));
    rows->rargs = lappend(rows->rargs, stand_in(pair->args[1]));
  }
  return to_scalar(build, as_node(rows));
}

ScalarRef ServerCatalog::cast(ir::Builder& build, ScalarRef value, const ir::Type* type) {
  if (value->type->id == type->id) return value;
  Node* node = coerce_to_target_type(nullptr, stand_in(value), value->type->id, type->id, -1, COERCION_EXPLICIT,
                                     COERCE_EXPLICIT_CAST, -1);
  if (node == nullptr) return nullptr;
  if (IsA(node, FuncExpr) || IsA(node, RelabelType)) exprSetCollation(node, type->collation);
  const ScalarRef result = to_scalar(build, node);
  return value->is_literal() && !result->has(Features::is_mutable) ? evaluate(build, result) : result;
}

const ir::Function* ServerCatalog::without_distinct(const ir::Function* aggregate) {
  return changed_aggregate(aggregate, [](Aggref& call) { call.aggdistinct = NIL; });
}

const ir::Function* ServerCatalog::with_filter(const ir::Function* aggregate, std::size_t arguments) {
  return changed_aggregate(aggregate,
                           [&](Aggref& call) { call.aggfilter = as<Expr>(make_slot(static_cast<int>(arguments))); });
}

const ir::Function* ServerCatalog::without_filter(const ir::Function* aggregate) {
  return changed_aggregate(aggregate, [](Aggref& call) { call.aggfilter = nullptr; });
}

const ServerFunction* ServerCatalog::changed_aggregate(const ir::Function* aggregate,
                                                       FunctionRef<void(Aggref&)> change) {
  Aggref* shell = flat_copy(as<Aggref>(shell_of(aggregate)));
  change(*shell);
  for (const ServerFunction* known : changed_aggregates_) {
    if (known->type == aggregate->type && equal(known->shell, shell)) return known;
  }
  auto* function = ir::make<ServerFunction>(ir::Function{.type = aggregate->type}, as_node(shell));
  find_properties(*this, root_, as_node(shell), {}, *function);
  function->aggregate.order = aggregate->aggregate.order;
  return changed_aggregates_.emplace_back(function);
}

ScalarRef ServerCatalog::as_window(ir::Builder& build, ScalarRef aggregate) {
  const auto* plain = as<Aggref>(shell_of(aggregate->function));
  if (plain->aggkind != AGGKIND_NORMAL || plain->aggdistinct != NIL || plain->aggorder != NIL) return nullptr;
  WindowFunc* call = make_window_call(plain->aggfnoid, plain->aggtype);
  call->wincollid = plain->aggcollid;
  call->inputcollid = plain->inputcollid;
  call->winstar = plain->aggstar;
  call->winagg = true;
  call->args = stand_ins(aggregate->args);
  if (plain->aggfilter != nullptr) {
    call->aggfilter = static_cast<Expr*>(llast(call->args));
    call->args = list_delete_last(call->args);
  }
  return to_scalar(build, as_node(call));
}

const ir::WindowFrame* ServerCatalog::frame(bool whole_partition) {
  const ir::WindowFrame*& frame = frames_[whole_partition];
  const int end = whole_partition ? FRAMEOPTION_END_UNBOUNDED_FOLLOWING : FRAMEOPTION_END_CURRENT_ROW;
  if (frame == nullptr) {
    frame = ir::make<ServerFrame>(
        ir::WindowFrame{}, makeNode(WindowClause),
        FRAMEOPTION_NONDEFAULT | FRAMEOPTION_ROWS | FRAMEOPTION_BETWEEN | FRAMEOPTION_START_UNBOUNDED_PRECEDING | end);
  }
  return frame;
}

}  // namespace pg
