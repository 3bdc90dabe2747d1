// Paths for a scan that runs in a loop.
#pragma once

#include "pg/access/table_access.h"

namespace pg {

inline Path* without_projection(Path* path) {
  return IsA(path, ProjectionPath) ? as<ProjectionPath>(path)->subpath : path;
}

// Adds plain index scans to the paths of a look-up. The server priced the scan for one run, where a small table or
// partition is cheapest read whole and a bitmap saves random reads. Under a loop, a plain index scan usually beats
// both.
void add_index_paths(PlannedScan& planned);

}  // namespace pg
