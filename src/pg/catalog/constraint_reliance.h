// Whether a table's constraints bind the rows that a snapshot sees.
//
// A constraint binds the live rows. A snapshot may see others, in two ways:
// - It is older than the constraint, and sees the rows that were deleted to make way for it.
// - It lasts for a transaction, which has inserted a key that another has deleted since. It then sees that key twice.
//
// The planner leaves out what does not bind under its own snapshot, and notes what it relies on. A cached plan meets
// other snapshots, so the notes are tested again whenever it starts, and it is planned anew if one fails.
#pragma once

#include "pg/request.h"

extern "C" {
#include "utils/relcache.h"
#include "utils/snapshot.h"
}

namespace pg {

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

// What attach_reliances has stored in a plan so that the statement can be planned again.
struct AttachedRequest {
  const Query* query;
  int cursor_options;
  bool is_custom;            // The plan was made for particular parameter values.
  PlannedStmt* replacement;  // The plan that keep_replacement has stored, or null.
};

// Returns the request stored in a plan, which must have reliances.
AttachedRequest attached_request(const PlannedStmt* statement);

// Stores a copy of `replacement` in the statement's own memory, for later executions whose snapshots fail the test too.
void keep_replacement(PlannedStmt* statement, const PlannedStmt* replacement);

}  // namespace pg
