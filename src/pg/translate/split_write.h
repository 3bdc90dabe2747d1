// Splits an INSERT, UPDATE, DELETE or MERGE in two: a SELECT of the rows to write, which we plan, and the stub from
// which the stock planner makes the ModifyTable node (see catalog/write.h).
#pragma once

#include "pg/catalog/write.h"

namespace pg {

struct SplitWrite {
  ServerWrite* write;
  // Its target list has the arguments of the Modify. It keeps the statement's range table, CTEs and `resultRelation`.
  Query* rows;
  List* assignments = NIL;  // The SubLinks of `(a, b) = (SELECT ...)`.
  // For a MERGE: its join, and the conditions of the actions for those rows of it that a filter could drop. The list
  // is empty if there are no such rows, or if an action applies to all of them.
  const JoinExpr* merge_join = nullptr;
  List* merge_conditions = NIL;
};

// Throws Unsupported for an UPDATE, DELETE or MERGE of a foreign table.
SplitWrite split_write(Statement& statement, const Query* query);

// A reference to a CTE of the write itself or of the enclosing statement, from a subquery in a clause of the stub.
struct StubCteReference {
  RangeTblEntry* entry;
  Index depth;  // How many query levels below the write it stands.
};
Vec<StubCteReference> stub_cte_references(const Query* write);

}  // namespace pg
