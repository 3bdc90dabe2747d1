// What the rules that reorder two neighbouring joins share.
#pragma once

#include "rule_api/rule.h"

namespace optimizer {

// Whether the memo's rules search the order of this join and the one on its left. They do for the small joins that
// EnumerateJoins hands them, and around a full join of three inputs, which no enumerator takes apart.
inline bool is_reordered_by_rules(Rel join, const JoinSettings& settings) {
  const Rel lower = join->left();
  if (join->as<Join>().reassociate && lower->as<Join>().reassociate) return true;
  const auto is_join = [](Rel input) { return input->is<Join>() || input->is<MultiJoin>(); };
  return settings.reorder && (join->as<Join>().kind == JoinKind::full || lower->as<Join>().kind == JoinKind::full) &&
         !is_join(lower->left()) && !is_join(lower->right()) && !is_join(join->right());
}

}  // namespace optimizer
