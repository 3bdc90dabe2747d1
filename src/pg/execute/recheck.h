// The Recheck node, which stands between a ModifyTable or a LockRows and its input. It passes the input's rows on.
//
// When a row turns out to have been updated by another transaction, the executor runs a second copy of the plan below
// the ModifyTable or LockRows (EvalPlanQual). In that copy this node has no input. It computes its one row by the
// expressions of ir/recheck.h, in which outer Vars are the row as it was first found, and inner Vars are the latest
// versions of the marked rows. Its right child only describes those, and never runs.
#pragma once

#include "pg/execute/custom_node.h"

namespace pg {

extern const CustomScanMethods recheck_methods;

// Where a Recheck finds the latest version of one marked row.
struct LatestRow {
  Oid table;
  int table_position;  // The position of the row's `tableoid` in the input. Zero if `relations` has only one.
  List* relations;     // The range-table indexes under which the executor locks the table or its children.
  List* attributes;    // The table's attribute numbers for the next inner Vars.
};

// Gives the node its conditions, and an expression for each of its outputs.
void set_recheck(CustomScan* node, List* conditions, List* outputs, Span<LatestRow> rows);

}  // namespace pg
