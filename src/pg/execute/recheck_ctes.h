// Makes the CTE scans of a recheck's subqueries read the right rows.
//
// The executor starts a second copy of every subplan for a recheck. A CTE scan in it shares the original's stored rows,
// but takes further ones from the second copy of the CTE's plan. That is right only if the original has been read to
// its end, and depends on no outer row. The stock planner's plans nearly always ensure it. Ours need not, as the plan
// that finds the rows may read a CTE in another way than the recheck does.
#pragma once

#include "pg/execute/custom_node.h"

namespace pg {

// Has the scans of `outer_ctes`, a list of plan ids, take further rows from the original plans. Gives any other CTE a
// store of its own.
void connect_ctes(EState* recheck, const List* outer_ctes);

}  // namespace pg
