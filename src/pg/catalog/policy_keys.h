// Derives index conditions from the subqueries of row security policies.
//
// The server tests a policy such as `team IN (SELECT team FROM member WHERE ...)`, or the like EXISTS, on every row. It
// implies `team = ANY (ARRAY(SELECT team FROM member WHERE ...))`, which an index can serve. That *key condition* joins
// the policy at the same security level. The policy itself stays, and alone decides which rows are visible.
//
// The array is computed before any row is read, whereas the policy's subquery runs only if a row reaches it. So
// - a correlated subquery, which now reads more of its tables, must not show their rows to a function that could fail;
// - a subquery with any other call that could fail runs only if some row of the table would have reached it.
#pragma once

#include "pg/catalog/table.h"

namespace pg {

struct PolicyKeys {
  List* conditions = NIL;  // For each security level, a list of key conditions. Empty if no level has any.
  // The arms of the policies' ORs that read no row, such as `is_admin()`. The keys hold only if none of them is true.
  List* exemptions = NIL;
};

// `filter` is the scan's own condition, or null.
PolicyKeys find_policy_keys(PlannerInfo* root, const ServerTable& table, Node* filter);

// Adds the key conditions, or the test for an exemption, to a query from `table.make_query()` with its WHERE filled in.
void apply_policy_use(PlannerInfo* root, const ServerTable& table, ir::PolicyUse use, Query* scan);

// Whether a subquery that the server has planned is the array of a key condition.
bool lists_policy_keys(const Query* subquery);

}  // namespace pg
