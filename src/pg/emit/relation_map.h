// Records which relation each node of a finished plan returns, so that a node's actual row count can be fed back to a
// later planning through ir::RowCountSource.
#pragma once

#include "pg/server.h"
#include "stats/relation_key.h"

namespace pg {

struct NodeRelation {
  int node_id = -1;  // The node's `plan_node_id`.
  ir::RelationKey key;
};

void attach_relations(PlannedStmt* statement, Span<NodeRelation> relations);

// The relations that were attached to the plan, in order of node id. They leave out the nodes inside a scan or a query
// block that the server planned, such as partitions and bitmaps. Empty for a plan that is not ours.
Span<NodeRelation> attached_relations(const PlannedStmt* statement);

}  // namespace pg
