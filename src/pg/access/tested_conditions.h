// The conditions that a scan's path tests row by row, as opposed to those that its index serves.
#pragma once

#include "base/cost_parameters.h"
#include "pg/server.h"

namespace pg {

// Whether the path, or that of any of its partitions, has such a condition.
bool tests_rows(Path* path);

// What those conditions cost beyond the server's figure, if the scan of one table or partition reads `rows` rows. The
// server counts a call of current_setting(), or a function of a value of any size, as one operator.
double condition_surcharge(PlannerInfo* root, Path* scan, double rows, const ir::CostParameters& costs);

}  // namespace pg
