// Reads the order of a multi-join from an outline (see hints/outline.h), in place of enumerating.
#pragma once

#include "hints/outline.h"
#include "join_graph/join_graph.h"

namespace optimizer {

// The trees of binary joins from which the outlined plan may derive. There is one, unless a rule has removed or copied
// an input, which is then tried in several places.
Vec<Rel> outlined_orders(const Builder& build, const JoinGraph& graph, const hints::Outline& outline);

}  // namespace optimizer
