// Manages the statement trigger that records writes to a table in the change log. All enabled views of a table share
// one trigger. A live view has triggers of its own instead (log_triggers.h).
#pragma once

#include "pg/views/sources.h"

namespace pg {

// Creates an ENABLE ALWAYS trigger that goes away with the extension.
void create_own_trigger(CreateTrigStmt* statement, Oid table, Oid function, bool is_internal);
// The caller must have locked the table against writers.
void drop_trigger(Oid table, Oid id);
// Visits the rows of pg_trigger that call the function.
void each_trigger_of(Oid function, FunctionRef<void(const Row&)> visit);

// Whether an enclosing statement is writing to the table, and may write more rows without firing a statement trigger
// again. So may a foreign key's action, which fires one only the first time.
bool is_being_written(Oid table);

// Returns why writes to the table since the active snapshot may be missing from the change log, or null if its trigger
// has seen them all.
const char* why_unwatched(Oid table);

// Adds an ENABLE ALWAYS trigger to each trackable table that lacks one, waiting for the table's open writers. A trigger
// that somebody has disabled is left alone, unless `revive` is set.
void add_triggers(const Sources& sources, bool revive);

// Stamps each tracked table that this transaction has attached to a parent. Writes through the parent do not fire the
// table's trigger, and leave no trace in the catalogs once the table is detached again.
void stamp_new_children();

// Drops the trigger and the stamps of each table that no enabled view depends on.
void drop_needless_triggers();

}  // namespace pg
