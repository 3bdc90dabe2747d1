// Collects in `Statement::blocks` the query blocks whose relations must be locked and checked for permissions.
//
// They are the blocks that the stock planner would check: those that remain after constant folding and after unread
// output columns are dropped. Emission adds their relations to the range table even if a rewrite has removed the scans.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Records a query block, and the IN and EXISTS subqueries of its WHERE that the stock planner would turn into joins.
void add_block(Statement& statement, const Query* query);

// Records a block that the stock planner plans, and the subqueries of its FROM at any depth. If the block's plan is
// used, the server adds the remaining relations itself.
void add_block_and_its_from(Statement& statement, const Query* query);

// Records the subqueries in a table's row-security conditions.
void add_policy_blocks(Statement& statement, List* conditions);

}  // namespace pg
