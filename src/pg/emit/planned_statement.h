// Wraps a finished plan as the PlannedStmt that the executor and the plan cache expect.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// These note the query blocks whose relations the statement needs rights on. As for the stock planner, those are the
// ones that are left once constants are folded and unread outputs are dropped.
void add_block(Statement& statement, const Query* query);
// For a block that the server plans. If its plan is used, the server adds the rest.
void add_block_and_its_from(Statement& statement, const Query* query);
void add_policy_blocks(Statement& statement, List* conditions);

// Puts those relations into the range table, whether or not the plan reads them. That is what makes the executor check
// their permissions, and the plan cache lock and watch them.
void add_mentioned_relations(Statement& statement);

// Gives the top node's columns the query's names, types and origins.
void label_outputs(Plan* top, const Query* query);

PlannedStmt* make_planned_statement(const PlannerGlobal* glob, const Query* query, Plan* top);

}  // namespace pg
