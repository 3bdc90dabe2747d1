// Whether a table's constraints bind the rows that a snapshot sees.
//
// A constraint binds the live rows. A snapshot may see others, in two ways:
// - It is older than the constraint, and sees the rows that were deleted to make way for it.
// - It lasts for a transaction, which has inserted a key that another has deleted since. It then sees that key twice.
//
// The planner leaves out what does not bind under its own snapshot, and notes what it relies on. A cached plan meets
// other snapshots, so the notes are tested again whenever it starts, and it is planned anew if one fails.
#pragma once

#include "pg/server.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg {

struct Request;

// One condition under which a plan is right.
struct Reliance {
  Oid table;
  // The snapshot must see this transaction, which last changed one of the table's constraints. If there is none, the
  // table's keys must not have been written under a transaction's snapshot.
  TransactionId changed_by;
  CommandId planned_at;  // If that transaction is still the current one.
  bool is_partitioned;

  bool operator==(const Reliance&) const = default;
};

enum class Binding : std::uint8_t {
  none,
  row_constraints,  // NOT NULL, CHECK and partition bounds.
  all,              // Unique and foreign keys too.
};

// For a locked table, under the active snapshot. Adds the conditions to `reliances`.
Binding find_binding(Relation relation, bool with_descendants, Vec<Reliance>& reliances);

void attach_reliances(PlannedStmt* statement, Span<Reliance> reliances, const Request& request);
bool reliances_hold(const PlannedStmt* statement, Snapshot snapshot);

// A plan for the active snapshot, in place of one whose reliances do not hold there. It may have its own.
PlannedStmt* plan_again(PlannedStmt* statement, const QueryDesc* execution, int executor_flags);

}  // namespace pg
