// Divides the work of join ordering between the memo and the enumerators. A join of a few inputs is ordered in the
// memo, by CommuteJoin, AssociateJoin and ExchangeJoins. A larger one is ordered by the enumerators, whose trees the
// last two rules must leave alone.
#pragma once

#include "join_graph/flatten.h"
#include "rule_api/registry.h"

namespace optimizer {

// The suppression for an enumerator's tree, which keeps AssociateJoin and ExchangeJoins from reordering it.
inline Suppression settled_order() {
  static const RuleMask regrouping = rules_named({"AssociateJoin", "ExchangeJoins"});
  return {.everywhere = regrouping};
}

// Whether the memo's rules search the order of this join and the one on its left. They do if the two have few inputs
// in all, and around a full join of three inputs, which no enumerator takes apart.
inline bool is_reordered_by_rules(Rel join, RuleContext& context) {
  const JoinSettings& settings = context.settings.joins;
  const Rel lower = join->left();
  if (!settings.reorder) return false;
  if (is_flattenable(join) && is_flattenable(lower))
    return std::ssize(flatten_joins(context.build, join).inputs) <= settings.exhaustive_limit;
  const auto is_join = [](Rel input) { return input->is<Join>() || input->is<MultiJoin>(); };
  return !is_join(lower->left()) && !is_join(lower->right()) && !is_join(join->right());
}

}  // namespace optimizer
