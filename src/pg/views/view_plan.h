// An alternative plan for a statement that reads materialized views in place of its tables.
//
// Writes do not invalidate cached plans, and the plan cache waits for a lock on every relation in a plan's range table.
// So the statement's own plan reads the tables, and the plan with views is attached to it. The attached plan runs if,
// when the statement starts, its views can be locked at once and are fresh under the statement's snapshot.
#pragma once

#include "pg/support/borrowed_locks.h"

namespace pg {

// A view that the plan reads, with what must be checked again before the plan runs.
struct ViewUse {
  Oid view;
  std::uint32_t fingerprint;  // The low bits of the view's fingerprint when its definition was matched.
  bool is_live;
  bool may_lag;  // It has a `max_staleness`, and the plan has no other source of its tables' rows.
  // The plan reads from the tables the rows that fail the view's conditions, on columns that the query need not name.
  bool has_remainder;
};

struct ViewPlan {
  PlannedStmt* plan;
  Span<ViewUse> uses;
  List* indexes;  // The Oids of the views' indexes, which the plan may use and which must still be valid.
  // The Oids of the functions that the user must be allowed to execute, including all that the plan over the tables
  // calls. Without that right, the plan over the tables runs and raises the error.
  List* functions;
  bool returns_one_row;   // The plan returns at most one row.
  const char* time_zone;  // The `TimeZone` that the match holds for. Empty if it holds for any.
};

// Returns the Oids of the view's valid indexes. The view must be locked.
List* valid_indexes_of(Oid view);

void attach_view_plan(PlannedStmt* statement, const ViewPlan& views);
std::optional<ViewPlan> attached_view_plan(const PlannedStmt* statement);

// Locks the plan's views without waiting. Returns why the plan may not run under the snapshot, or null if it may.
// Without `may_lag`, no view may be stale. The caller must release `locks` in either case.
const char* why_unusable(const ViewPlan& views, Snapshot snapshot, bool may_lag, BorrowedLocks& locks);

}  // namespace pg
