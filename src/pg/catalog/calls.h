// Recognises and builds calls of built-in functions.
#pragma once

#include "pg/catalog/catalog.h"

extern "C" {
#include "utils/fmgroids.h"
#include "utils/timestamp.h"
}

namespace pg {

// The function that a call or an operator runs. InvalidOid for any other scalar.
inline Oid called_function(ScalarRef scalar) {
  if (!scalar->is(ScalarKind::call) && !scalar->is(ScalarKind::comparison)) return InvalidOid;
  const Node* shell = shell_of(scalar->function);
  return IsA(shell, FuncExpr) ? as<FuncExpr>(shell)->funcid
         : IsA(shell, OpExpr) ? as<OpExpr>(shell)->opfuncid
                              : InvalidOid;
}

inline bool calls_one_of(ScalarRef scalar, Span<Oid> functions) {
  return ir::contains(functions, called_function(scalar));
}

inline Datum constant_value(ScalarRef constant) { return as<Const>(shell_of(constant->function))->constvalue; }

// An interval without days or months, which has the same length in every time zone.
inline Datum interval_of(int64 microseconds) {
  const Interval span{.time = microseconds, .day = 0, .month = 0};
  return IntervalPGetDatum(flat_copy(&span));
}

// Builds scalars over types that have no collation.
struct CallBuilder {
  ScalarRef constant(Oid type, Datum value) const {
    return catalog.to_scalar(
        build, as_node(makeConst(type, -1, InvalidOid, get_typlen(type), value, false, get_typbyval(type))));
  }

  // A constant argument is passed as itself, because its value can show that the call cannot fail.
  ScalarRef call(Oid function, Span<ScalarRef> args) const {
    List* nodes = NIL;
    for (const ScalarRef arg : args)
      nodes = lappend(nodes, arg->is(ScalarKind::constant) ? shell_of(arg->function) : catalog.stand_in(arg));
    return catalog.to_scalar(build, as_node(makeFuncExpr(function, get_func_rettype(function), nodes, InvalidOid,
                                                         InvalidOid, COERCE_EXPLICIT_CALL)));
  }

  ServerCatalog& catalog;
  ir::Builder& build;
};

}  // namespace pg
