// Decides which of a table's rows the planner may look at. Estimates show in EXPLAIN, so they may be based only on rows
// that the current user could select directly.
#pragma once

#include "pg/access/row_test.h"
#include "pg/catalog/table.h"

namespace pg {

// Returns the test that the table's row-security policies make of each row, which all rows pass if none applies.
// Returns nothing if the planner may read no row at all. `root` is that of a scan of the table.
std::optional<RowTest> visibility_test(PlannerInfo* root, const ServerTable& table, const ir::CostParameters& costs);

}  // namespace pg
