// Reads from the catalogs what the planner needs to know about one table of the query: its constraints, indexes and
// partition key.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

struct ServerTable : ir::Table {
  RangeTblEntry* entry = nullptr;  // A copy of its entry, whose row-security conditions refer to it as relation 1.
  List* permissions = NIL;         // Its RTEPermissionInfo as a list of one. Empty before PostgreSQL 16.
  Vec<int> partition_key;
  Vec<Node*> index_expressions;  // The key expressions of its indexes, except partial ones.
  bool has_virtual_columns = false;
  bool has_checks = false;
  bool has_newer_constraints = false;  // The snapshot may see rows that violate the table's constraints.
  // The table is read by an arm of a set operation. The default `constraint_exclusion` applies to the arms of a UNION
  // ALL.
  bool in_union = false;
  bool is_read_for_parent = false;  // It was made by `make_partition_table`.
  // `reltuples` from pg_class. Needed for a parent table, whose rows the server does not add up.
  double stored_rows = 0;

  // The PlannerInfo of the first planned scan of this table. The server's estimators need one to find its statistics.
  mutable PlannerInfo* statistics_root = nullptr;

  // The share of that many rows that has come since the table was last analyzed.
  double unanalyzed_share(double rows) const {
    return stored_rows > 0 ? 1 - stored_rows / std::max(stored_rows, rows) : 0;
  }

  // Returns a new SELECT, with an empty target list, that reads only this table as relation 1.
  Query* make_query() const;

  // Returns the expression of a virtual generated column, with Vars of relation `index`. Returns null for any other
  // column.
  Node* virtual_column(int attribute, int index) const;
};

inline const ServerTable& server_table(const ir::Table* table) { return *static_cast<const ServerTable*>(table); }

// Describes the table at range-table position `index` of the query. The table must be locked.
ServerTable* make_table(Statement& statement, Query* query, int index);

// Describes a partition that is read in place of its parent: under the parent's rights and row security, and not its
// own. `expanded` is the entry that the server made for it, and locked, when it planned a scan of the parent.
ServerTable* make_partition_table(Statement& statement, const ServerTable& parent, const RangeTblEntry* expanded);

// Raises the executor's permission error if the user may not read one of the query's views. Call it before reading
// statistics of the tables behind those views.
void check_view_permissions(Query* query);

}  // namespace pg
