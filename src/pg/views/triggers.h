// Manages the statement trigger that records writes to a table in the change log. All enabled views of a table share
// one trigger.
#pragma once

#include "pg/views/sources.h"

namespace pg {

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
