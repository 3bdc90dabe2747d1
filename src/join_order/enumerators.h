// The strategies that choose which sets of inputs to try joining. Each leaves its plans in the table.
#pragma once

#include "join_order/join_table.h"

namespace optimizer {

// Every pair of connected sets, each once (Moerkotte and Neumann, "Dynamic Programming Strikes Back", 2008). Does
// nothing and returns false if there are more pairs than the budget, or if the graph is not connected.
bool enumerate_by_dp(JoinTable& table, std::size_t pair_budget);

// Repeatedly joins the two trees whose result is smallest (Fegaras, "A New Heuristic for Optimizing Large Queries",
// 1998). Takes a cross product only when nothing else is left.
void enumerate_greedily(JoinTable& table);

// Starts from one input, and always adds the input that leaves the fewest rows.
void enumerate_left_deep(JoinTable& table, std::size_t first);

void join_as_written(JoinTable& table);

// A chain of index loops from one input, which returns its first rows early and keeps that input's order.
void enumerate_stream(JoinTable& table, std::size_t first);

}  // namespace optimizer
