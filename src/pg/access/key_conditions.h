// The key conditions (catalog/policy_keys.h) of a scan that the server has planned.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether the condition is a key condition, or an OR that holds one.
bool is_key_condition(const PlannerInfo* root, Node* condition);

// The factor by which the arrays of the key conditions are expected to be longer than the server assumes of any array
// that it cannot see. One if the scan has none.
double key_count_factor(const PlannerInfo* root);

// Takes the key conditions out of the filters and rechecks of a finished scan. Testing one would search its array from
// end to end for each row, and the policy that implies it is tested anyway.
void remove_key_filters(const PlannerInfo* root, Plan* scan);

}  // namespace pg
