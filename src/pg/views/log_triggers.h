// Manages the triggers that write a live view's row log, and does their work.
//
// Each table or partition that stores rows gets an AFTER ROW trigger, which fires however the row is written, and a
// trigger for TRUNCATE. Their arguments are the view, the position of the table in its definition, and the attributes
// to log. They are internal, so that no dump has them and no user can create one.
#pragma once

#include "pg/support/rows.h"

extern "C" {
#include "commands/trigger.h"
}

namespace pg {

// A table in a live view's definition, with the attributes that the view reads of it.
struct LoggedTable {
  Oid id;
  Vec<int> attributes;
};

// Creates the triggers that the view lacks, and drops those that it no longer needs. Where that changes a table, it
// waits for the table's writers, and blocks them until the transaction ends.
void set_log_triggers(Oid view, Span<LoggedTable> tables);

// Returns why a write since the active snapshot may be missing from the view's log, or null if none can be.
const char* why_unlogged(Oid view, Span<LoggedTable> tables);

// Whether the row of pg_trigger is one of the view's log triggers.
bool is_log_trigger(const Row& trigger, Oid view);

// The body of the trigger function. `cache` lasts for one statement.
void log_write(const TriggerData& fired, FmgrInfo& cache);

// Whether this connection may have written rows to the relations whose triggers have yet to fire. Their logs then lag
// behind.
bool has_unlogged_writes(Span<Oid> relations);

}  // namespace pg
