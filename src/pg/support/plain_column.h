// Recognises the nodes that make up most of a query from an ORM, and in which a walker has nothing to find.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether the node is a column, or an entry of a select list that is one.
inline bool is_plain_column(const Node* node) {
  return IsA(node, Var) || (IsA(node, TargetEntry) && IsA(as<TargetEntry>(node)->expr, Var));
}

}  // namespace pg
