#include "pg/catalog/catalog.h"

extern "C" {
#include "access/nbtree.h"
#include "catalog/pg_collation.h"
#include "utils/fmgroids.h"
#include "utils/typcache.h"
}

namespace pg {
namespace {

// Whether equal values of the type are always identical, by the `equalimage` test that B-tree deduplication uses.
// `character(n)` is excluded although it passes that test, because 'a' and 'a ' are equal there.
bool equal_is_identical(const TypeCacheEntry* entry, Oid collation) {
  if (entry->btree_opintype == BPCHAROID) return false;
  const Oid test = get_opfamily_proc(entry->btree_opf, entry->btree_opintype, entry->btree_opintype, BTEQUALIMAGE_PROC);
  if (test == F_BTVARSTREQUALIMAGE) return OidIsValid(collation) && get_collation_isdeterministic(collation);
  return OidIsValid(test) &&
         DatumGetBool(OidFunctionCall1Coll(test, collation, ObjectIdGetDatum(entry->btree_opintype)));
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
  type->may_fail_to_compare =
      id == RECORDOID || id == RECORDARRAYOID || (OidIsValid(entry->typcollation) && !OidIsValid(collation));
  // A polymorphic equality, such as that of ranges, is marked hashable whatever the element type is. So the type's own
  // hash function is looked up as well.
  type->hashable =
      OidIsValid(type->equal) && op_hashjoinable(type->equal, id) &&
      (!IsPolymorphicType(type->operand) || OidIsValid(lookup_type_cache(id, TYPECACHE_HASH_PROC)->hash_proc));
  type->width = get_typavgwidth(id, modifier);
  type->is_anonymous_record = id == RECORDOID && modifier < 0;
  return types_[{id, modifier, collation}] = type;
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
    case T_RowCompareExpr: return "compare_rows";
    case T_RowExpr: return "row";
    case T_ArrayExpr: return "array";
    case T_CoerceViaIO:
    case T_CoerceToDomain:
    case T_ArrayCoerceExpr: return "cast";
    default: return "expression";
  }
}

}  // namespace pg
