// Makes a BudgetedWalk of a LIMIT.
#pragma once

#include "cascades/search.h"

namespace optimizer::adaptive {

// The plan of a Limit that will run `runs` times, as a BudgetedWalk. Null if that is unsafe or does not pay.
const PhysicalPlan* adapt_limit(cascades::Search& search, const PhysicalPlan& limit, double runs);

}  // namespace optimizer::adaptive
