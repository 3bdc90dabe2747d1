// Makes a rule's result fit the group that it is to join.
#pragma once

#include "ir/builder.h"

namespace optimizer::cascades {

// All the expressions of a group return the same columns, and need the same outer columns and CTEs. A tree that has
// lost some of those needs may also stand where they cannot be met, and would bring the group's other expressions
// there. So it gets a column that no other tree has, and that nothing reads.
Rel fitted_to(Builder& build, Rel representative, Rel rel);

}  // namespace optimizer::cascades
