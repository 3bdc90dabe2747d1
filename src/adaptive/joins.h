// Makes an AdaptiveJoin of a join.
#pragma once

#include "cascades/search.h"

namespace optimizer::adaptive {

// The plan of a join that will run `runs` times, as an AdaptiveJoin. Null if that is unsafe or does not pay.
const PhysicalPlan* adapt_join(cascades::Search& search, const PhysicalPlan& join, double runs);

}  // namespace optimizer::adaptive
