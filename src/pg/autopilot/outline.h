// A plan without its conditions and estimates: its nodes, and the tables and indexes that they read. It holds none of
// the statement's values.
#pragma once

#include "pg/server.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg::autopilot {

// A hash of the outline of a plan that has been started. Partitions count as their parent, whichever are pruned.
uint64 plan_id_of(const QueryDesc* execution);

// One line for each node, indented by its depth.
char* outline_of(const QueryDesc* execution);

}  // namespace pg::autopilot
