// INSERT ... SELECT: we plan the rows, and the server supplies the node that writes them.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Whether it is an INSERT of a query's rows, with no ON CONFLICT or RETURNING.
bool is_plain_insert_select(const Query* query);

// A SELECT of the rows to insert, with a value for each of the table's columns.
Query* rows_to_insert(Statement& statement, const Query* insert);

Plan* make_insert_node(Statement& statement, const Query* insert, Plan* rows);

}  // namespace pg
