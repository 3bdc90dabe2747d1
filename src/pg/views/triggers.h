// The statement trigger that stamps a table. All the enabled views of a table share one.
#pragma once

#include "pg/views/sources.h"

namespace pg {

// Why the table's writes may have gone unstamped since the active snapshot was taken, or null.
const char* why_unwatched(Oid table);

// Gives each of the tables that can be tracked a trigger that always fires. This waits for their open writers. One that
// somebody has disabled is left alone, unless `revive` is set.
void add_triggers(const Sources& sources, bool revive);

// Stamps each watched table to which this transaction has given a parent. Writes through that parent do not fire the
// table's trigger, and leave no trace in the catalogs once the parent has gone again.
void stamp_new_children();

// Drops the triggers, and the stamps, of the tables that no enabled view follows from.
void drop_needless_triggers();

}  // namespace pg
