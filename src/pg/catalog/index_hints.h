// Fills in a table's hints: the attributes by which its scan may be able to search or sort. The search asks the server
// only for the paths that these allow, so a hint too many costs planning time, and one too few loses a plan.
#pragma once

#include "pg/catalog/table.h"

extern "C" {
#include "utils/relcache.h"
}

namespace pg {

// The hints cover the indexes and partition keys of the table and all its scanned descendants.
void read_hints(ServerTable& table, Relation relation);

}  // namespace pg
