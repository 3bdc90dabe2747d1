// A plan that reads materialized views in place of the statement's tables.
//
// Writes invalidate no cached plan, and the plan cache waits for the lock of every relation in a plan's range table.
// So the statement's own plan reads the tables, and the one with views is attached to it. That one runs if, when the
// statement starts, its views can be locked at once and are fresh under the statement's snapshot.
#pragma once

#include "pg/support/borrowed_locks.h"

namespace pg {

// A view that a plan reads, and on what terms.
struct ViewUse {
  Oid view;
  std::uint32_t fingerprint;  // Part of that of the refresh whose definition was matched.
  bool may_lag;
};

struct ViewPlan {
  PlannedStmt* plan;
  Span<ViewUse> uses;
  List* indexes;  // Those of the views, which it may read.
  // Those that the plan over the tables calls. If the user may not, that plan must run and raise the error.
  List* functions;
  bool returns_one_row;  // At most.
};

// The view must be locked.
List* valid_indexes_of(Oid view);

void attach_view_plan(PlannedStmt* statement, const ViewPlan& views);
std::optional<ViewPlan> attached_view_plan(const PlannedStmt* statement);

// Whether the plan may run. The caller releases the locks in either case.
bool try_to_start(const ViewPlan& views, Snapshot snapshot, BorrowedLocks& locks);

}  // namespace pg
