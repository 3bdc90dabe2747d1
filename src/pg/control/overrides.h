// Per-query overrides, which send a query to the stock planner, disable rules for it, or give it hints. They are stored
// in the table `optimizer.override_list`, and each connection caches a copy.
#pragma once

#include "pg/server.h"
#include "rule_api/registry.h"

namespace pg {

struct Override {
  bool use_stock = false;
  ir::RuleMask disabled;
  uint64 key = 0;  // See override_uses.h. Zero if there is no override.
};

// Registers the invalidation callbacks that keep the cached copy current. Called once, when the library is loaded.
void watch_overrides();

// Returns the override that matches the query's id or shape, or else its loose shape. If none does, the result changes
// nothing.
Override find_override(const Query* query);

// A copy of the hints of that override, or null. It is cheap enough to ask of a statement that would be bypassed.
const char* hints_of_override(const Query* query);

// Sends an invalidation, so that after commit every connection to this database rereads the table and drops its cached
// plans.
void announce_changed_overrides();

}  // namespace pg
