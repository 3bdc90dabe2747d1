// Fits the search to a statement's hints before it starts, and reviews them against the plan that it finds.
#pragma once

#include "cascades/search.h"
#include "hints/guide.h"

namespace optimizer {

// Switches off what would get around the hints, and lifts the limits on effort that would hide the wanted plan.
void fit_to_hints(Settings& settings, hints::Guide& guide);

// Forces and disables the rules that hints name, and lifts the thresholds of those that the wanted plan may need.
void fit_to_hints(cascades::Options& options, const hints::Guide& guide);

// Marks the hints that the plan follows as used, and gives the others an objection. `plan` is null if there is none.
// Returns false if one of those has swayed the search, which must then start again without it.
bool review_hints(cascades::Search& search, const PhysicalPlan* plan);

// The rules that the plan derives from.
RuleMask rules_behind(const PhysicalPlan& plan);

}  // namespace optimizer
