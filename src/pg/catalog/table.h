// A table of the query, with what its constraints and indexes promise.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

struct ServerTable : ir::Table {
  RangeTblEntry* entry = nullptr;  // Its row-security conditions name it as relation 1.
  List* permissions = NIL;         // From PostgreSQL 16: its one RTEPermissionInfo.
  Vec<int> partition_key;
  Vec<Node*> index_expressions;  // Of the indexes that hold all of its rows.
  bool has_virtual_columns = false;
  bool has_checks = false;
  bool has_newer_constraints = false;  // The snapshot may see rows that break them.
  bool in_union = false;               // The default `constraint_exclusion` applies to the arms of a UNION ALL too.
  double stored_rows = 0;              // From pg_class, for a parent, whose rows the server does not add up.

  // Some planned scan of it, through which the server's estimators find its statistics.
  mutable PlannerInfo* statistics_root = nullptr;

  // A new query that reads only this table.
  Query* make_query() const;

  // The definition of a virtual generated column, over relation `index`. Null for any other column.
  Node* virtual_column(int attribute, int index) const;
};

inline const ServerTable& server_table(const ir::Table* table) { return *static_cast<const ServerTable*>(table); }

ServerTable* make_table(Statement& statement, Query* query, int index);

// Raises the error that the executor would, before any statistics behind the query's views are read.
void check_view_permissions(Query* query);

}  // namespace pg
