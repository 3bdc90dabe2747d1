// The queries by which a live view is maintained, as logical trees with an Output at the root.
#pragma once

#include "pg/live/model.h"

namespace pg::live {

// The name of the rows that the log has for a member of the block. They have the member's attributes, and then a
// weight: 1 for a row that was added, and -1 for one that was removed.
inline const char* changes_name(std::size_t member) { return psprintf("optimizer changes %zu", member); }
Vec<ColumnId> weighted_columns(Statement& statement, const ir::BlockMember& member);

// The rows that have entered and left the view's join. Each has the keys, the argument of each state, and a weight.
// Some may cancel out. `changes` is the number of rows in the log for each member, and not all are zero.
Rel delta_query(Statement& statement, const Model& model, Span<double> changes);

// How hard that query is to plan, as a number of plain scans.
double delta_query_size(const Model& model, Span<double> changes);

// The keys and states of the groups, or the rows of a view without grouping, as far as they pass `restriction`.
Rel states_query(Statement& statement, const Model& model, ScalarRef restriction);

// The keys, each value of a state's argument, and the number of rows that have both.
Rel tally_query(Statement& statement, const Model& model, const State& state);

}  // namespace pg::live
