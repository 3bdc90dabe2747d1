// Takes a server expression node apart and puts it together again, whatever its node type.
//
// The shell of a node is a copy of it in which each child expression is replaced by a numbered slot. The shell of
// `a + 1` is an OpExpr for `+` over slots 0 and 1.
#pragma once

#include "pg/server.h"

namespace pg {

// Returns the node's shell, and appends the child expressions to `children` in the order of their slots.
Node* cut_children(Node* node, List** children);

// Returns the placeholder for child number `index`, counted from zero.
Node* make_slot(int index);

// Returns a copy of the shell with `children` in its slots.
Node* fill_slots(Node* shell, Span<Node*> children);

}  // namespace pg
