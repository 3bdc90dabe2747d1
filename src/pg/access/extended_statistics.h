// Finds which of a table's extended statistics (CREATE STATISTICS) apply to a filter.
#pragma once

#include "pg/server.h"

namespace pg {

// The attribute numbers of the columns whose conditions are estimated together, by dependencies or a list of common
// values. Null if all the relation's conditions are taken to be independent.
Bitmapset* jointly_filtered_columns(PlannerInfo* root, const RelOptInfo* rel);

// Whether some conditions are estimated together in a partition or child table that remains after pruning.
bool any_child_has_joint_filter(PlannerInfo* root);

// Corrects the `rows` of a scan with children by the parent's extended statistics. The server adds up the children's
// estimates, and so uses only their own.
double with_inherited_statistics(PlannerInfo* root, double rows, double table_rows);

}  // namespace pg
