// Wraps a finished plan tree in the PlannedStmt that the executor and the plan cache expect.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Adds the relations of `Statement::blocks` to the final range table, whether or not the plan reads them. That makes
// the executor check their permissions, and the plan cache lock them and watch them for changes.
void add_mentioned_relations(Statement& statement);

// Gives the top node's output columns the names, type modifiers, collations and origins that the query's have.
void label_outputs(Plan* top, const Query* query);

PlannedStmt* make_planned_statement(const PlannerGlobal* glob, const Query* query, Plan* top);

}  // namespace pg
