// Version differences in MERGE. 17 added WHEN NOT MATCHED BY SOURCE, and gave the join condition a field of its own.
#pragma once

#include "pg/compat/version.h"

namespace pg::compat {

// Whether the action is for target rows that have no source row.
inline bool is_for_unmatched_target([[maybe_unused]] const MergeAction* action) {
#if PG_VERSION_NUM >= 170000
  return action->matchKind == MERGE_WHEN_NOT_MATCHED_BY_SOURCE;
#else
  return false;
#endif
}

// The condition by which the executor tells a matched target row from an unmatched one. After transform_MERGE_to_join
// it is null unless the statement has an action for the latter.
inline Node* merge_match_test([[maybe_unused]] const Query* query) {
#if PG_VERSION_NUM >= 170000
  return query->mergeJoinCondition;
#else
  return nullptr;
#endif
}

inline void clear_merge_match_test([[maybe_unused]] Query* query) {
#if PG_VERSION_NUM >= 170000
  query->mergeJoinCondition = nullptr;
#endif
}

// Moves the match test into a last action of its own. The stock planner then prepares it for the executor like any
// action's condition, and does not try to join by it.
inline void park_merge_match_test([[maybe_unused]] Query* query) {
#if PG_VERSION_NUM >= 170000
  if (query->mergeJoinCondition == nullptr) return;
  MergeAction* action = makeNode(MergeAction);
  action->matchKind = MERGE_WHEN_MATCHED;
  action->commandType = CMD_NOTHING;
  action->qual = std::exchange(query->mergeJoinCondition, nullptr);
  query->mergeActionList = lappend(query->mergeActionList, action);
#endif
}

// Undoes that in the planned node, for each of its result relations.
inline void restore_merge_match_tests([[maybe_unused]] ModifyTable* node) {
#if PG_VERSION_NUM >= 170000
  for (int i = 0; i < list_length(node->mergeJoinConditions); ++i) {
    void*& test = lfirst(list_nth_cell(node->mergeJoinConditions, i));
    if (test == nullptr) continue;
    List* actions = nth<List>(node->mergeActionLists, i);
    test = llast_node(MergeAction, actions)->qual;
    lfirst(list_nth_cell(node->mergeActionLists, i)) = list_delete_last(list_copy(actions));
  }
#endif
}

}  // namespace pg::compat
