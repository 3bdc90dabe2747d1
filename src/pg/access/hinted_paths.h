// Makes the server plan a scan as hints ask, and describes its paths in their terms.
#pragma once

#include "hints/scan_choice.h"
#include "pg/server.h"

namespace pg {

// Applies a choice to the scans that are planned directly below `parent` from now on, until it is called with null.
// `workers` may be null, and only its number of workers counts. A table or partition that cannot comply keeps its
// usual paths.
void choose_paths_below(PlannerInfo* parent, const ir::hints::ScanChoice* choice, const ir::hints::ScanChoice* workers);

// How the path reads each table. With `in_batches`, its sequential scans count as batch scans.
Vec<ir::hints::Reading> readings_of(const PlannerInfo* root, Path* path, bool in_batches);

}  // namespace pg
