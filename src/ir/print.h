// The IR as text, with the query's own names, for traces and tests.
#pragma once

#include "base/function_ref.h"
#include "ir/builder.h"

namespace optimizer {

String to_text(const Builder& build, ScalarRef scalar);
String to_text(const Builder& build, Span<SortKey> order);

// The operator alone, on one line.
String to_text(const Builder& build, const Operator& op);

// The tree, one operator a line, with subqueries below the operator that holds them. `note` ends each line.
String to_text(const Builder& build, Rel rel, FunctionRef<String(Rel)> note);
String to_text(const Builder& build, Rel rel);

String to_text(double number);

}  // namespace optimizer
