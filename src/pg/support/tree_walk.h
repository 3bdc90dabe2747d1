// The server's expression walkers and mutators, for lambdas and other function objects.
//
// The function object is called from C code, so it must not throw. It must not allocate from the arena either, because
// that can throw.
#pragma once

#include "pg/compat/tree_callbacks.h"

namespace pg {

// Returns a C callback that calls the function object of type F that it gets as its context argument.
template <class Callback, class F>
Callback callback_for() {
  const auto call = +[](Node* node, void* f) noexcept { return (*static_cast<const F*>(f))(node); };
  return reinterpret_cast<Callback>(reinterpret_cast<void (*)()>(call));
}

// Calls `visit` on each direct child of an expression node. Stops and returns true as soon as `visit` does.
template <class F>
bool walk_children(Node* node, const F& visit) {
  return expression_tree_walker(node, (callback_for<compat::WalkerCallback, F>()), const_cast<F*>(&visit));
}

// Calls `visit` on each top-level expression and subquery of a query, like walk_children. `flags` are QTW_* bits.
template <class F>
bool walk_query(Query* query, const F& visit, int flags = 0) {
  return query_tree_walker(query, (callback_for<compat::WalkerCallback, F>()), const_cast<F*>(&visit), flags);
}

// Calls `visit` on the states of a running plan node's inputs and subplans, like walk_children.
template <class F>
bool walk_plan_children(PlanState* node, const F& visit) {
  return planstate_tree_walker(node, (callback_for<compat::PlanWalkerCallback, F>()), const_cast<F*>(&visit));
}

// Returns a copy of an expression node in which each direct child is replaced by `map(child)`.
template <class F>
Node* map_children(Node* node, const F& map) {
  return expression_tree_mutator(node, (callback_for<compat::MutatorCallback, F>()), const_cast<F*>(&map));
}

// Returns a copy of a query in which each top-level expression and subquery is replaced by `map` of it.
template <class F>
Query* map_query(Query* query, const F& map) {
  return query_tree_mutator(query, (callback_for<compat::MutatorCallback, F>()), const_cast<F*>(&map), 0);
}

}  // namespace pg
