// The types of the callbacks that the server's tree walkers and mutators take. They have prototypes since 16.
#pragma once

#include "pg/compat/version.h"

namespace pg::compat {

#if PG_VERSION_NUM >= 160000
using WalkerCallback = tree_walker_callback;
using MutatorCallback = tree_mutator_callback;
#else
using WalkerCallback = bool (*)();
using MutatorCallback = Node* (*)();
#endif

}  // namespace pg::compat
