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

struct RecheckParts {
  Span<LatestRow> rows;
  List* conditions = NIL;
  // Expressions whose fields are the inner Vars after those of `rows`, and how many each has. They are evaluated only
  // for a row that passes the conditions.
  List* records = NIL;
  List* record_widths = NIL;
  List* outputs = NIL;     // A target list.
  List* outer_ctes = NIL;  // The plan ids of the CTEs that are defined above the node.
};

void set_recheck(CustomScan* node, const RecheckParts& parts);

}  // namespace pg
