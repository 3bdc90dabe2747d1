// A skewed value is a parameter, or a setting that a policy reads, which is equated with a column whose values differ
// tenfold or more in their numbers of rows. Its *size class* says how many powers of ten it falls short of the largest.
// The array of `column = ANY ($1)` counts as one too, and is classed by its length.
#pragma once

#include "pg/server.h"

namespace pg {

// The query's skewed values. Each is a tree of nodes, so that it can be stored with a plan.
List* find_skewed_values(Query* query);

// The size class of one of them in this execution.
int size_class(const List* skewed, ParamListInfo params);

// A hash of the size classes of all the query's skewed values, and of its constants that are used like them.
uint64 size_classes_digest(Query* query, ParamListInfo params);

// The value of a Const, or of a Param if the caller can supply it without an error. Nothing for any other node.
std::optional<ParamExternData> value_of(const Node* source, ParamListInfo params);

// If it is a parameter, copies its value to `copies`, marked so that the planner uses it only for estimates.
void copy_for_estimates(const List* skewed, ParamListInfo params, ParamListInfo copies);

// The parameter with that number. It has no type if fetching it could fail, as a field of an unassigned record would.
ParamExternData peek_at_parameter(ParamListInfo params, int number);

}  // namespace pg
