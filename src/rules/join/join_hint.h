// How the rules that know a multi-join's reader tell it what that reader wants.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Anything but a multi-join without a hint, under projections, is returned as it is.
inline Rel with_join_hint(Builder& build, Rel rel, Span<SortKey> order, bool stops_early) {
  if (rel->is<Project>()) return build.with_inputs(rel, {with_join_hint(build, rel->input(), order, stops_early)});
  const auto* join = rel->try_as<MultiJoin>();
  if (join == nullptr || join->stops_early || !join->wanted_order.empty()) return rel;
  if (!order.empty() && !rel->columns.contains(order[0].column)) return rel;
  return build.node(MultiJoin{join->members, join->where, to_vec(order), stops_early}, rel->inputs);
}

}  // namespace optimizer
