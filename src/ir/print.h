// The IR as text, with the query's own names, for traces and tests.
#pragma once

#include "base/function_ref.h"
#include "ir/builder.h"

namespace optimizer {

String to_text(const Builder& build, ScalarRef scalar);
String to_text(const Builder& build, Span<SortKey> order);

// The operator alone, on one line.
String to_text(const Builder& build, const Operator& op);

// Visits the trees that are printed below an operator: its inputs, and then its subqueries.
void visit_children(Rel rel, FunctionRef<void(Rel)> visit);

// Appends the tree to `text`, indented, one operator to a line. `line` supplies each operator's text.
void append_tree(Rel rel, FunctionRef<std::string_view(Rel)> line, String& text);
String to_text(const Builder& build, Rel rel);

// The number rounded to an integer, or in scientific notation if it is very large.
String to_text(double number);

}  // namespace optimizer
