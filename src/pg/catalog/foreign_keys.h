// A table's foreign keys, and whether each can be relied on just now.
#pragma once

#include "pg/catalog/statement.h"

extern "C" {
#include "utils/relcache.h"
}

namespace pg {

Vec<ir::ForeignKey> read_foreign_keys(Statement& statement, Relation relation);

}  // namespace pg
