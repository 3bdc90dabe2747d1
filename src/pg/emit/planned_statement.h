// Wraps a finished plan as the PlannedStmt that the executor and the plan cache expect.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Puts those relations into the range table, whether or not the plan reads them. That is what makes the executor check
// their permissions, and the plan cache lock and watch them.
void add_mentioned_relations(Statement& statement);

// Gives the top node's columns the query's names, types and origins.
void label_outputs(Plan* top, const Query* query);

PlannedStmt* make_planned_statement(const PlannerGlobal* glob, const Query* query, Plan* top);

}  // namespace pg
