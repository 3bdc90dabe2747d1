// Generic operations on the fields of any operator. They work from one list of each operator's fields, in fields.cpp.
#pragma once

#include "base/function_ref.h"
#include "ir/operator.h"

namespace optimizer {

std::size_t hash_fields(const OperatorData& data);

// A hash that sees columns and scalars only through the given functions, and tables only by their id.
std::size_t hash_fields(const OperatorData& data, FunctionRef<std::size_t(ColumnId)> column,
                        FunctionRef<std::size_t(ScalarRef)> scalar);

Vec<ScalarRef> scalar_fields(const OperatorData& data);

// The columns that the operator names outside its scalars.
ColumnSet column_fields(const OperatorData& data);

OperatorData map_scalars(OperatorData data, FunctionRef<ScalarRef(ScalarRef)> scalar);

OperatorData map_columns(OperatorData data, FunctionRef<ColumnId(ColumnId)> column);

}  // namespace optimizer
