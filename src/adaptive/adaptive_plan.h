// Gives a finished plan the means to change course while it runs.
#pragma once

#include "cascades/search.h"

namespace optimizer::adaptive {

// The search's best plan, with adaptive operators where they pay.
const PhysicalPlan& make_adaptive(cascades::Search& search, const PhysicalPlan& best);

}  // namespace optimizer::adaptive
