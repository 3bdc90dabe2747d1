// Derives the properties of one expression node from the catalogs: volatility, strictness, cost, whether it can fail
// or leak its arguments, and so on.
#pragma once

#include "pg/catalog/catalog.h"

namespace pg {

// Returns a number that summarises how the node's constant arguments affect its properties, such as a divisor that is
// not zero or the length of an IN list. Two nodes with equal shells share a Function only if this is equal too.
int variant_of(Node* node);

// Fills in the properties of `function`, whose shell and type are already set. `args` are the node's translated
// children.
void find_properties(ServerCatalog& catalog, PlannerInfo* root, Node* node, Span<ScalarRef> args,
                     ServerFunction& function);

}  // namespace pg
