// Reads a table's foreign keys, and decides for each whether the planner may rely on it.
#pragma once

#include "pg/catalog/statement.h"

extern "C" {
#include "utils/relcache.h"
}

namespace pg {

// Returns the foreign keys from the table to others. A key that is not marked `is_trusted` may guide estimates only.
Vec<ir::ForeignKey> read_foreign_keys(Statement& statement, Relation relation);

}  // namespace pg
