#include "pg/catalog/catchable.h"

#include "ir/guards.h"
#include "pg/catalog/calls.h"

extern "C" {
#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

bool is_date_or_time(ScalarRef value) {
  return ir::contains(Span<Oid>{DATEOID, TIMEOID, TIMESTAMPOID, TIMESTAMPTZOID, INTERVALOID}, value->type->id);
}

bool has_plain_type(ScalarRef value) {
  return is_date_or_time(value) ||
         ir::contains(Span<Oid>{BOOLOID, INT2OID, INT4OID, INT8OID, FLOAT4OID, FLOAT8OID, NUMERICOID, TEXTOID,
                                VARCHAROID, BPCHAROID, INETOID, CIDROID, JSONBOID, INT4RANGEOID, INT8RANGEOID,
                                NUMRANGEOID, DATERANGEOID, TSRANGEOID, TSTZRANGEOID},
                      value->type->id);
}

// A few built-in functions are written in SQL, and start an executor of their own unless they have been inlined.
bool is_written_in_c(Oid function) {
  HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
  if (!HeapTupleIsValid(tuple)) return false;
  const bool is_internal = as<FormData_pg_proc>(GETSTRUCT(tuple))->prolang == INTERNALlanguageId;
  ReleaseSysCache(tuple);
  return is_internal;
}

bool is_self_contained(ScalarRef scalar) {
  ir::check_interrupts();
  if (scalar->is(ScalarKind::subquery) || !std::ranges::all_of(scalar->args, is_self_contained)) return false;
  if (scalar->function == nullptr) return true;  // A column, a literal, a connective or a test for null.
  const bool has_plain_types = has_plain_type(scalar) && std::ranges::all_of(scalar->args, has_plain_type);
  switch (nodeTag(shell_of(scalar->function))) {
    case T_Const:
    case T_Param:
    case T_SQLValueFunction:
    case T_RelabelType:
    case T_CoalesceExpr: return true;
    case T_CaseExpr: return as<CaseExpr>(shell_of(scalar->function))->arg == nullptr;
    case T_MinMaxExpr:
    case T_CoerceViaIO: return has_plain_types;
    case T_FuncExpr:
    case T_OpExpr: {
      // A stable function may read tables, unless it is one of those that depend on the time zone or the clock.
      const bool is_pure = !scalar->function->features.has(Features::is_mutable) || is_date_or_time(scalar) ||
                           std::ranges::any_of(scalar->args, is_date_or_time);
      const Oid function = called_function(scalar);
      return function < FirstGenbkiObjectId && has_plain_types && is_pure && !scalar->has(Features::is_volatile) &&
             is_written_in_c(function);
    }
    default: return false;
  }
}

}  // namespace

ir::Failure failure_of(ScalarRef scalar) {
  if (!scalar->has(Features::fallible) && !ir::has_fallible_constant(scalar)) return ir::Failure::never;
  return is_self_contained(scalar) ? ir::Failure::catchable : ir::Failure::fatal;
}

}  // namespace pg
