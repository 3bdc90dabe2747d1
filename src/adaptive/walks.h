// Makes a BudgetedWalk of a LIMIT.
#pragma once

#include "cascades/search.h"

namespace optimizer::adaptive {

// The plan of a Limit that will run `runs` times, as a BudgetedWalk, or as a safer plan if its walk cannot be
// stopped. Null if it is best left as it is.
const PhysicalPlan* adapt_limit(cascades::Search& search, const PhysicalPlan& limit, double runs);

}  // namespace optimizer::adaptive
