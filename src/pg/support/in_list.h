// The length of the list in `x IN (...)` and `x = ANY (array)`.
#pragma once

#include "pg/server.h"

extern "C" {
#include "utils/array.h"
}

namespace pg {

inline int array_length(Datum array) {
  const ArrayType* list = DatumGetArrayTypeP(array);
  return ArrayGetNItems(ARR_NDIM(list), ARR_DIMS(list));
}

// The number of values that the condition compares with, if it is a list of constants. Otherwise zero.
inline int listed_constants(const Node* condition) {
  if (!IsA(condition, ScalarArrayOpExpr)) return 0;
  const auto* list = nth<Const>(as<ScalarArrayOpExpr>(condition)->args, 1);
  return IsA(list, Const) && !list->constisnull ? array_length(list->constvalue) : 0;
}

}  // namespace pg
