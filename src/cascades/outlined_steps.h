// Keeps the search to an outline (see hints/outline.h).
#pragma once

#include "cascades/memo.h"

namespace optimizer::cascades {

// Drops the steps that are not what the outline's node asks for. The others come to require the node's inputs of
// theirs. `expression` is null for the steps of enforcers.
void keep_outlined_steps(const Builder& build, const hints::Outline& node, const PhysicalExpression* expression,
                         Vec<Step>& steps);

}  // namespace optimizer::cascades
