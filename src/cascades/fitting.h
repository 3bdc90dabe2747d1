// Adapts a rule's result to the group that it is added to.
#pragma once

#include "ir/builder.h"

namespace optimizer::cascades {

// Returns `rel` with exactly the columns of the group's `representative`.
//
// All the expressions of a group must also need the same outer columns and CTEs. A result that needs fewer could equal
// a tree elsewhere in the query, where they are not available. The two groups would merge, and this group's other
// expressions could be chosen there. So such a result computes a new, unread column, which makes it unlike any other
// tree.
Rel fitted_to(Builder& build, Rel representative, Rel rel);

}  // namespace optimizer::cascades
