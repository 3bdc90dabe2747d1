// Writes the `Plan` hint that brings a plan back, whatever the statistics say by then. hints/outline.h reads it.
#pragma once

#include "cascades/search.h"

namespace optimizer {

String plan_hint(cascades::Search& search, const PhysicalPlan& plan);

}  // namespace optimizer
