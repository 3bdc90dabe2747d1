// Plans INSERT ... SELECT. The optimizer plans the source rows, and the stock planner supplies the ModifyTable node
// that writes them.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Whether the statement is an INSERT of a query's rows, without ON CONFLICT or RETURNING.
bool is_plain_insert_select(const Query* query);

// Returns a SELECT that produces the rows to insert, with a value for each column of the target table.
Query* rows_to_insert(Statement& statement, const Query* insert);

Plan* make_insert_node(Statement& statement, const Query* insert, Plan* rows);

}  // namespace pg
