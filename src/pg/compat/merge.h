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

inline void set_merge_match_test([[maybe_unused]] Query* query, [[maybe_unused]] Node* test) {
#if PG_VERSION_NUM >= 170000
  query->mergeJoinCondition = test;
#endif
}

// Removes from a planned MERGE the test that the source's whole row is not null, which the planner puts first in each
// match test.
inline void drop_source_row_tests([[maybe_unused]] ModifyTable* node) {
#if PG_VERSION_NUM >= 170000
  for (int i = 0; i < list_length(node->mergeJoinConditions); ++i) {
    void*& test = lfirst(list_nth_cell(node->mergeJoinConditions, i));
    if (test != nullptr && IsA(linitial(static_cast<List*>(test)), NullTest))
      test = list_copy_tail(static_cast<List*>(test), 1);
  }
#endif
}

}  // namespace pg::compat
