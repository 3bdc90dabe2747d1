// The types of the callbacks that the server's tree walkers and mutators take. They have prototypes since 16.
#pragma once

#include "pg/compat/version.h"

namespace pg::compat {

#if PG_VERSION_NUM >= 160000
using WalkerCallback = tree_walker_callback;
using MutatorCallback = tree_mutator_callback;
using PlanWalkerCallback = planstate_tree_walker_callback;
#else
using WalkerCallback = bool (*)();
using MutatorCallback = Node* (*)();
using PlanWalkerCallback = bool (*)();
#endif

// A callback for planstate_tree_walker, which 15 declares without its parameters.
inline auto plan_state_callback(bool (*visit)(PlanState*, void*)) {
#if PG_VERSION_NUM >= 160000
  return visit;
#else
  return reinterpret_cast<WalkerCallback>(reinterpret_cast<void (*)()>(visit));
#endif
}

}  // namespace pg::compat
