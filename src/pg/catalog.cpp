#include "pg/catalog.h"

extern "C" {
#include "access/nbtree.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_collation.h"
#include "utils/fmgroids.h"
#include "utils/typcache.h"
}

namespace pg {
namespace {

// The test that B-tree deduplication uses. A `character(n)` passes it, yet 'a' and 'a ' are equal there.
bool equal_is_identical(const TypeCacheEntry* entry, Oid collation) {
  if (entry->btree_opintype == BPCHAROID) return false;
  const Oid test = get_opfamily_proc(entry->btree_opf, entry->btree_opintype, entry->btree_opintype, BTEQUALIMAGE_PROC);
  if (test == F_BTVARSTREQUALIMAGE) return OidIsValid(collation) && get_collation_isdeterministic(collation);
  return OidIsValid(test) &&
         DatumGetBool(OidFunctionCall1Coll(test, collation, ObjectIdGetDatum(entry->btree_opintype)));
}

Node* make_aggregate(Oid function, Oid type, List* args) {
  Aggref* call = makeNode(Aggref);
  call->aggfnoid = function;
  call->aggtype = type;
  call->aggstar = args == NIL;
  if (args != NIL) {
    call->aggargtypes = list_make1_oid(exprType(nth<Node>(args, 0)));
    call->args = list_make1(makeTargetEntry(nth<Expr>(args, 0), 1, nullptr, false));
  }
  call->aggkind = AGGKIND_NORMAL;
  call->aggno = call->aggtransno = call->location = -1;
  return as_node(call);
}

Node* make_builtin(ir::Builtin function, List* args) {
  const auto call = [&](Oid id) {
    return makeFuncExpr(id, INT8OID, args, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
  };
  switch (function) {
    case ir::Builtin::count: return make_aggregate(F_COUNT_ANY, INT8OID, args);
    case ir::Builtin::count_rows: return make_aggregate(F_COUNT_, INT8OID, args);
    case ir::Builtin::sum: return make_aggregate(F_SUM_INT8, NUMERICOID, args);
    case ir::Builtin::multiply: return as_node(call(F_INT8MUL));
    case ir::Builtin::to_bigint: return as_node(call(F_INT8_NUMERIC));
    case ir::Builtin::least: return as_node(call(F_INT8SMALLER));
    case ir::Builtin::subtract: return as_node(call(F_INT8MI));
    case ir::Builtin::series: {
      FuncExpr* series = call(F_GENERATE_SERIES_INT8_INT8);
      series->funcretset = true;
      return as_node(series);
    }
    case ir::Builtin::coalesce: break;
  }
  CoalesceExpr* coalesce = makeNode(CoalesceExpr);
  coalesce->coalescetype = exprType(nth<Node>(args, 0));
  coalesce->coalescecollid = exprCollation(nth<Node>(args, 0));
  coalesce->args = args;
  coalesce->location = -1;
  return as_node(coalesce);
}

const char* constant_text(const Const* constant) {
  Oid output = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(constant->consttype, &output, &is_varlena);
  const char* text = OidOutputFunctionCall(output, constant->constvalue);
  return text[0] != '\0' && strspn(text, "-.0123456789") == strlen(text) ? text : psprintf("'%s'", text);
}

}  // namespace

const ServerType* ServerCatalog::type(Oid id, int32 modifier, Oid collation) {
  if (const auto known = types_.find({id, modifier, collation}); known != types_.end()) return known->second;
  const TypeCacheEntry* entry =
      lookup_type_cache(id, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR | TYPECACHE_EQ_OPR | TYPECACHE_BTREE_OPFAMILY);
  auto* type = ir::make<ServerType>(ir::Type{id, modifier, collation}, entry->lt_opr, entry->gt_opr, entry->eq_opr,
                                    entry->btree_opintype);
  if (OidIsValid(type->less)) {
    type->family = entry->btree_opf;
    type->equal_is_identical = equal_is_identical(entry, collation);
  }
  type->hashable = OidIsValid(type->equal) && op_hashjoinable(type->equal, id);
  type->width = get_typavgwidth(id, modifier);
  return types_[{id, modifier, collation}] = type;
}

ScalarRef ServerCatalog::bigint(ir::Builder& build, std::int64_t value) {
  return to_scalar(
      build, as_node(makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(value), false, FLOAT8PASSBYVAL)));
}

ScalarRef ServerCatalog::builtin(ir::Builder& build, ir::Builtin function, Span<ScalarRef> args) {
  List* nodes = NIL;
  for (const ScalarRef arg : args) nodes = lappend(nodes, stand_in(arg));
  return to_scalar(build, make_builtin(function, nodes));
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

const ir::Function* ServerCatalog::without_distinct(const ir::Function* aggregate) {
  Aggref* plain = flat_copy(as<Aggref>(shell_of(aggregate)));
  plain->aggdistinct = NIL;
  return changed_aggregate(aggregate, plain);
}

const ir::Function* ServerCatalog::with_filter(const ir::Function* aggregate, std::size_t arguments) {
  Aggref* filtered = flat_copy(as<Aggref>(shell_of(aggregate)));
  filtered->aggfilter = as<Expr>(make_slot(static_cast<int>(arguments)));
  return changed_aggregate(aggregate, filtered);
}

const ServerFunction* ServerCatalog::changed_aggregate(const ir::Function* aggregate, Aggref* shell) {
  auto* function = ir::make<ServerFunction>(ir::Function{.type = aggregate->type}, as_node(shell));
  find_facts(*this, root_, as_node(shell), {}, *function);
  return function;
}

ScalarRef ServerCatalog::evaluate(ir::Builder& build, ScalarRef call) {
  Node* node = to_node(call, [](ScalarRef) -> Node* { throw ir::InternalError{"only literals can be evaluated"}; });
  return to_scalar(build,
                   as_node(evaluate_expr(as<Expr>(node), call->type->id, call->type->modifier, call->type->collation)));
}

const char* ServerCatalog::describe(const ir::Function* function) {
  Node* shell = shell_of(function);
  switch (nodeTag(shell)) {
    case T_Const: return constant_text(as<Const>(shell));
    case T_Param: return psprintf("$%d", as<Param>(shell)->paramid);
    case T_OpExpr: return get_opname(as<OpExpr>(shell)->opno);
    case T_FuncExpr: return get_func_name(as<FuncExpr>(shell)->funcid);
    case T_Aggref: return get_func_name(as<Aggref>(shell)->aggfnoid);
    case T_WindowFunc: return get_func_name(as<WindowFunc>(shell)->winfnoid);
    case T_ScalarArrayOpExpr: {
      const auto* list = as<ScalarArrayOpExpr>(shell);
      return psprintf("%s %s", get_opname(list->opno), list->useOr ? "any" : "all");
    }
    case T_CaseExpr: return "case";
    case T_CaseTestExpr: return "it";
    case T_CoalesceExpr: return "coalesce";
    case T_DistinctExpr: return "distinct_from";
    case T_NullIfExpr: return "nullif";
    case T_MinMaxExpr: return as<MinMaxExpr>(shell)->op == IS_LEAST ? "least" : "greatest";
    case T_GroupingFunc: return "grouping";
    case T_TableSampleClause: return "sample";
    case T_RowExpr: return "row";
    case T_ArrayExpr: return "array";
    case T_CoerceViaIO:
    case T_CoerceToDomain:
    case T_ArrayCoerceExpr: return "cast";
    default: return "expression";
  }
}

}  // namespace pg
