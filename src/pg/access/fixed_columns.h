// Recognises the conditions that fix a column: `column = value` and `column = ANY (values)`.
#pragma once

#include "pg/server.h"

namespace pg {

// The scan's conditions, without those of a policy on a column that the query fixes too. The query names a tenant that
// the policy lets it see, so `tenant_id = 1` and the policy's `tenant_id = ANY (my_tenants())` count once.
List* without_repeated_policies(const PlannerInfo* root, const RelOptInfo* rel);

}  // namespace pg
