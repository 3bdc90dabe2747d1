// Reads a table's foreign keys, and decides for each whether the planner may rely on it.
#pragma once

#include "pg/catalog/statement.h"
#include "stats/statistics.h"

extern "C" {
#include "utils/relcache.h"
}

namespace pg {

// Returns the foreign keys from the table to others. A key that is not marked `is_trusted` may guide estimates only.
Vec<ir::ForeignKey> read_foreign_keys(Statement& statement, Relation relation);

// Describes the table that a foreign key refers to, from pg_class and pg_constraint, which anybody may read. Nothing is
// known of a table that cannot be locked at once.
ir::ReferencedTable read_referenced_table(Oid table);

}  // namespace pg
