// What the server layer knows about writes and row locks, beyond the core's Write and MarkedTable.
#pragma once

#include "pg/catalog/table.h"

namespace pg {

struct ServerMark : ir::MarkedTable {
  const RowMarkClause* lock = nullptr;  // Null for the target of a write.
  // Conditions on the table, as relation 1, that all its marked rows meet. They prune the partitions that are opened.
  List* restrictions = NIL;
};

// A CTE that a subquery of a write's stub reads, and the name by which it does so.
struct StubCte {
  const ir::Cte* cte;
  char* name;
};

// The stock planner makes a write's ModifyTable node, from a stub: the same statement without its source. That takes
// care of partitions, check options, ON CONFLICT, RETURNING and MERGE's actions. The node's input is then replaced.
struct ServerWrite : ir::Write {
  // Its target list has a null for each value to store. Its other clauses read the Modify's remaining arguments as the
  // columns of the range-table entry `source`.
  Query* stub = nullptr;
  int source = 0;
  const List* values = NIL;  // The statement's own target list, entry for entry.
  Vec<StubCte> ctes;         // The stub finds them one query level up.
};

// Replaces the policies of a stub's table by one that passes every row. A stub needs none of their subqueries, but the
// server must still know that a leaky function may not see the table's statistics.
inline void hide_policies(RangeTblEntry* table) {
  if (table->securityQuals != NIL) table->securityQuals = list_make1(makeBoolConst(true, false));
}

inline const ServerMark& server_mark(const ir::RowMark& mark) { return *static_cast<const ServerMark*>(mark.marked); }
inline const ServerWrite& server_write(const ir::Write* write) { return *static_cast<const ServerWrite*>(write); }

}  // namespace pg
