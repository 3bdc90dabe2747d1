// The join enumerators: strategies that choose which sets of inputs to try joining. Each leaves its plans in the
// JoinTable.
#pragma once

#include "join_order/join_table.h"

namespace optimizer {

// Dynamic programming over every pair of connected sets (Moerkotte and Neumann, "Dynamic Programming Strikes Back",
// 2008). Returns false if there are more pairs than the budget, in which case it does nothing, or if the graph is not
// connected.
bool enumerate_by_dp(JoinTable& table, std::size_t pair_budget);

// Repeatedly joins the two trees whose result is smallest (Fegaras, "A New Heuristic for Optimizing Large Queries",
// 1998). Takes a cross product only when nothing else is left.
void enumerate_greedily(JoinTable& table);

// Like `enumerate_greedily`, but first joins the inputs of each of these sets, as far as that is legal. A set comes
// before any that holds it.
void enumerate_as_hinted(JoinTable& table, Span<InputSet> wanted);

// Starts from one input, and always adds the input that leaves the fewest rows.
void enumerate_left_deep(JoinTable& table, std::size_t first);

// Two unconnected inputs whose cross product supplies the first two columns of an index of a third.
struct Star {
  std::size_t first;
  std::size_t second;
  std::size_t centre;
};

// The star whose cross product is smallest, if that is small beside the rows of its centre.
std::optional<Star> find_star(const JoinGraph& graph, Estimator& estimator);

// Joins the star's inputs, and then the others as `enumerate_left_deep` does.
void enumerate_from_star(JoinTable& table, const Star& star);

// Joins the inputs left-deep, in the order in which the graph lists them.
void join_as_written(JoinTable& table);

// Builds a left-deep tree from `first`, and prefers inputs that an index can look up. Such a chain of index loops
// returns its first rows early, and keeps the order of `first`.
void enumerate_stream(JoinTable& table, std::size_t first);

}  // namespace optimizer
