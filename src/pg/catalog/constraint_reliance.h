// Decides whether the planner may rely on a table's constraints, given the rows that a snapshot can see.
//
// A constraint holds for the live rows. A snapshot can see rows that violate it in two ways:
// - The snapshot is older than the constraint, and sees the rows that were deleted so that it could be added.
// - The snapshot lasts for a whole transaction, which has inserted a key that another transaction deleted after the
//   snapshot was taken. The snapshot then sees that key twice.
//
// The planner ignores constraints that may not hold under its own snapshot, and records the ones it relies on in the
// plan. A cached plan runs under other snapshots, so these reliances are tested whenever it starts. If one fails, the
// statement is planned again (entry/replan.h).
#pragma once

#include "pg/request.h"

extern "C" {
#include "utils/relcache.h"
#include "utils/snapshot.h"
}

namespace pg {

// A condition that a snapshot must meet for a plan that relies on a table's constraints to be correct.
struct Reliance {
  Oid table;
  // A transaction that recently changed one of the table's constraints, and that the snapshot must see. If invalid, the
  // condition is about keys instead: the current transaction must not both use a transaction snapshot and have written
  // to the table.
  TransactionId changed_by;
  CommandId planned_at;  // The command that made the plan. Matters if `changed_by` is the current transaction.
  bool is_partitioned;

  bool operator==(const Reliance&) const = default;
};

// Which of a table's constraints are sure to hold for the rows that a snapshot sees.
enum class Binding : std::uint8_t {
  none,
  row_constraints,  // NOT NULL, CHECK and partition bounds.
  all,              // Unique and foreign keys as well.
};

// Finds which constraints of a locked table hold under the active snapshot. Adds to `reliances` the conditions that
// later snapshots must meet for the answer to stay true.
Binding find_binding(Relation relation, bool with_descendants, Vec<Reliance>& reliances);

// Stores the reliances in the plan, with a copy of the request for planning it again. Does nothing if there are none.
void attach_reliances(PlannedStmt* statement, Span<Reliance> reliances, const Request& request);
// Whether the snapshot meets all the conditions stored in the plan.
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
