// Wraps a finished plan as the PlannedStmt that the executor and the plan cache expect.
#pragma once

#include "pg/statement.h"

namespace pg {

// Puts every relation that the statement's queries mention into the range table, whether or not the plan reads it.
// That is what makes the executor check its permissions and the plan cache lock it and watch it.
void add_mentioned_relations(Statement& statement);

// Gives the top node's columns the query's names, types and origins.
void label_outputs(Plan* top, const Query* query);

PlannedStmt* make_planned_statement(const PlannerGlobal* glob, const Query* query, Plan* top);

}  // namespace pg
