// Describes a table's row security policies as a condition on its columns, so that they can be tested on the rows of a
// materialized view that stores those columns.
#pragma once

#include "pg/catalog/table.h"

namespace pg {

// Sets `has_plain_policies` and the members that go with it, unless the table's policies are volatile, or read a system
// column, a virtual column or the whole row.
void note_plain_policies(Statement& statement, ServerTable& table);

// Returns a copy of the table's policies, one for each security level, in which the Var of `policy_attributes[i]` has
// the attribute number `numbers[i]`.
List* renumbered_policies(const ServerTable& table, Span<int> numbers);

// The attributes that any role's policies for SELECT read of the table.
Vec<int> attributes_of_all_policies(Oid table);

}  // namespace pg
